import math
from html.parser import HTMLParser

from ucat.classroom.display import html
from ucat.classroom.display.blocks import Finding, Heading, Map, MapRow, TextTable, text_column
from ucat.classroom.display.charts import Chart, Series


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def written(tmp_path, title, *sections):
    html.write_report(tmp_path / "page.html", title, sections)
    return Page(tmp_path / "page.html")


def test_a_users_text_stays_text_in_every_block(tmp_path):
    text = """a<b> & "c" 'd' {{ 1 + 1 }}"""
    blocks = [
        text,
        Heading(text),
        Heading(text, major=True),
        Finding(text),
        TextTable([text_column(text, str)], [text]),
        Map(text, [MapRow(1, text, 0)]),
        Chart(text, text, [Series([1, 2], [3, 4], text)]),
    ]
    page = written(tmp_path, text, blocks)
    assert page.texts.count(text) == 12
    assert "b" not in dict(page.tags)
    assert dict(page.tags)["svg"]["aria-label"] == f"{text} against {text}"


def test_control_characters_are_left_out(tmp_path):
    page = written(tmp_path, "Title", ["bell\a", TextTable([text_column("", str)], ["esc\x1b"])])
    assert not {"\a", "\x1b"} & set("".join(page.texts))


def test_each_later_section_starts_a_page(tmp_path):
    page = written(tmp_path, "Title", ["one"], ["two"])
    assert [found for tag, found in page.tags if tag == "section"] == [{}, {"class": "new-page"}]


def test_a_chart_with_nothing_to_draw_is_left_out(tmp_path):
    page = written(tmp_path, "Title", [Chart("x", "y", [Series([1], [math.nan])])])
    assert "svg" not in dict(page.tags)
