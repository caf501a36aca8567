from pathlib import Path

import pytest

from tests.support import until
from ucat.classroom.course.course import Course
from ucat.classroom.course.preferences import Preferences
from ucat.files import decoding
from ucat.tui.app import UcatApp
from ucat.tui.teacher.home import HomeScreen

TEXTS = {
    "cp1251": "Какая река течёт через Каир, столицу Египта?",
    "cp1250": "Które miasto leży nad Wisłą: Łódź, Kraków czy Gdańsk? Wybierz właściwą odpowiedź.",
    "cp1253": "Ποια είναι η πρωτεύουσα της Ελλάδας;",
    "cp1255": "מהי עיר הבירה של צרפת ומה שמו של הנהר שעובר בה?",
    "cp874": "เมืองหลวงของประเทศไทยคือเมืองอะไร",
    "cp949": "대한민국의 수도는 어디입니까?",
    "big5": "下列哪一個城市是法國的首都，請選出正確的答案？",
    "cp1254": "Aşağıdakilerden hangisi bir kuş değildir? Doğru seçeneği işaretleyiniz.",
    "cp932": "日本の首都はどこですか？",
    "cp1252": "Où est né Molière ? Écrivez la réponse à côté.",
}


@pytest.fixture(autouse=True)
def nothing_chosen(monkeypatch):
    monkeypatch.setattr(decoding, "_chosen", {})
    monkeypatch.setattr("ucat.classroom.course.preferences.load", Preferences)


def question(text, number=1):
    return f"{number}\n{text}\na\nb\nc\nd\ne\n2\n100\n\n"


def bank_in(folder, text, encoding):
    (folder / "quiz.txt").write_bytes(question(text).encode(encoding))
    return folder / "quiz.txt"


def first_text(ucat, bank, *options):
    return ucat("check", bank, "--json", *options).json["questions"][0]["text"]


@pytest.mark.parametrize("encoding", TEXTS)
def test_each_alphabet_is_read_on_any_pc(ucat, tmp_path, encoding):
    assert first_text(ucat, bank_in(tmp_path, TEXTS[encoding], encoding)) == TEXTS[encoding]


@pytest.mark.parametrize("text", ["6 × ½ ÷ 3", "6 × 7", "£5", "100 °C", "São Paulo", "€5"])
def test_a_few_signs_are_read_rightly_or_asked_about_once(ucat, tmp_path, text):
    bank = bank_in(tmp_path, text, "cp1252")
    before = bank.read_bytes()
    unaided = ucat("check", bank)
    if unaided.code:
        assert "quiz.txt:2:" in unaided.err and f"--encoding cp1252  {text}" in unaided.err
        assert first_text(ucat, bank, "--encoding", "Windows-1252") == text
    assert first_text(ucat, bank) == text
    assert bank.read_bytes() == before


def test_a_wrong_choice_can_be_changed(ucat, tmp_path):
    bank = bank_in(tmp_path, "6 × 7", "cp1252")
    assert first_text(ucat, bank, "--encoding", "cp1251") == "6 Ч 7"
    assert first_text(ucat, bank, "--encoding", "cp1252") == "6 × 7"
    bank.write_bytes(question("7 × 8").encode())
    assert first_text(ucat, bank) == "7 × 8"


@pytest.mark.parametrize("name", ["quiz", "other"])
def test_a_choice_outlasts_encrypting(ucat, tmp_path, passphrase, name):
    bank, encrypted = bank_in(tmp_path, "6 × 7", "cp1252"), tmp_path / f"{name}.sec"
    ucat("check", bank, "--encoding", "cp1251")  # which no guess would give
    assert ".encoding" not in ucat("encrypt", bank, "-o", encrypted, "--remove-plain").out
    assert first_text(ucat, encrypted) == "6 Ч 7"
    assert [note.name for note in tmp_path.glob(".*.encoding")] == [f".{name}.encoding"]


@pytest.mark.parametrize("name", ["klingon", "rot13", "zip"])
def test_an_unknown_encoding_is_a_usage_error(ucat, tmp_path, name):
    result = ucat("check", bank_in(tmp_path, "6 × 7", "cp1252"), "--encoding", name)
    assert result.code == 2 and "no encoding" in result.err


def test_the_option_is_about_the_imported_file_and_not_the_bank(ucat, tmp_path):
    bank = bank_in(tmp_path, TEXTS["cp1251"], "cp1251")
    source = tmp_path / "more.txt"
    source.write_bytes("Kuş değil?\nA. Serçe\nB. Kedi\nANSWER: B\n".encode("cp1254"))
    assert ucat("import", source, "-o", bank, "--encoding", "cp1254").code == 0
    assert [each.text for each in Course(bank).bank] == [TEXTS["cp1251"], "Kuş değil?"]


@pytest.mark.parametrize("start", ["utf-8", "utf-8-sig"])
def test_a_line_pasted_into_utf8_is_named(ucat, tmp_path, start):
    bank = tmp_path / "quiz.txt"
    bank.write_bytes(question("Où?").encode(start) + question("Café?", 2).encode("cp1252"))
    result = ucat("check", bank)
    assert result.code == 1 and "quiz.txt:12: this line isn't UTF-8" in result.err
    assert "Café?" in result.err


def test_ascii_is_never_taken_for_an_escaped_encoding():
    assert decoding.decode(b"a ~{ab~} +AGE-", Path("a.txt"))[0] == "a ~{ab~} +AGE-"


async def test_the_menu_asks_once(tmp_path):
    bank = bank_in(tmp_path, "What is 6 × 7?", "cp1252")
    async with UcatApp(lambda: HomeScreen(tmp_path)).run_test(size=(80, 24)) as pilot:
        await until(pilot, "quiz.txt")
        await pilot.press("enter")
        assert "What is 6 × 7?" in await until(pilot, "Which line is right?")
        await pilot.press("enter")
        await until(pilot, "1 question")
    decoding._chosen.clear()
    assert Course(bank).bank[1].text == "What is 6 × 7?"
