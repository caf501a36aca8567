"""The same made-up questions in each format that ucat imports."""

import io
import zipfile
from html import escape

from ucat.files.questions.gift_writer import format_gift
from ucat.files.questions.sheet_writer import question_table
from ucat.files.tables.writer import write_sheet
from ucat.records import Bank, Question


def made_up(size):
    return Bank(
        tuple(
            Question(
                n,
                f"In São Tomé, what is {n} × {n % 97} + {n * 7919 % 1013}?",
                tuple(f"About {n * (n % 97) + step}" for step in range(4)),
                n % 4 + 1,
                float(70 + n % 61),
                topic=f"Unit {n // 500}",
                explanation="Multiply first; then add.",
            )
            for n in range(1, size + 1)
        )
    )


def aiken(bank):
    blocks = (
        [q.text, *map("{}) {}".format, "ABCD", q.options), f"ANSWER: {'ABCD'[q.key - 1]}", ""]
        for q in bank.questions
    )
    return "\n".join(line for block in blocks for line in block).encode()


def moodle(bank):
    def question(q):
        answers = "".join(
            f'<answer fraction="{100 * (n == q.key)}"><text>{option}</text></answer>\n'
            for n, option in enumerate(q.options, 1)
        )
        return (
            '<question type="multichoice"><questiontext format="html">'
            f"<text><![CDATA[<p>{q.text}<sup>2</sup></p>]]></text></questiontext>\n"
            f"<single>true</single>{answers}</question>\n"
        )

    return f"<quiz>\n{''.join(map(question, bank.questions))}</quiz>".encode()


def qti(bank):
    def material(html):
        return f'<material><mattext texttype="text/html">{escape(html)}</mattext></material>'

    def item(q):
        labels = "".join(
            f'<response_label ident="{n}">{material(option)}</response_label>\n'
            for n, option in enumerate(q.options, 1)
        )
        return (
            f'<item ident="i{q.id}"><presentation>{material(f"<div>{q.text}</div>")}'
            f"<response_lid><render_choice>{labels}</render_choice></response_lid></presentation>"
            f"<resprocessing><respcondition><conditionvar><varequal>{q.key}</varequal>"
            "</conditionvar><setvar>100</setvar></respcondition></resprocessing></item>\n"
        )

    items = "".join(map(item, bank.questions))
    return f"<questestinterop><assessment>{items}</assessment></questestinterop>".encode()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def sheet(bank, path):
    write_sheet(path, *question_table(bank))
    return path.read_bytes()


# Each takes a bank and a scratch folder, and gives a file's bytes.
FORMATS = {
    "Aiken": lambda bank, _: aiken(bank),
    "GIFT": lambda bank, _: format_gift(bank).encode(),
    "Moodle XML": lambda bank, _: moodle(bank),
    "QTI zip": lambda bank, _: zipped({"quiz/quiz.xml": qti(bank)}),
    "CSV": lambda bank, folder: sheet(bank, folder / "made.csv"),
    "XLSX": lambda bank, folder: sheet(bank, folder / "made.xlsx"),
}
