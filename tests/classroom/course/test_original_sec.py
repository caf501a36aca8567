from dataclasses import replace

import pytest

from tests.support import leaks, make_bank, original_cipher
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UcatError, WrongPassphrase
from ucat.files.bank.writer import format_bank
from ucat.files.cipher import Keys

BANK = make_bank(5)
EDITED = BANK.with_questions([replace(BANK[1], topic="Rivers")])


@pytest.fixture
def bank(tmp_path):
    path = tmp_path / "OLD.SEC"
    path.write_bytes(original_cipher(format_bank(BANK).encode()))
    return path


def test_without_a_passphrase_it_is_read_and_never_changed(bank):
    before, course = bank.read_bytes(), Course(bank)
    assert course.bank == BANK
    assert course.needs_new_passphrase
    with pytest.raises(UcatError, match="convert the original's file first"):
        course.save(EDITED)
    assert bank.read_bytes() == before


def test_the_first_change_encrypts_it_with_its_settings_and_backup(bank, tmp_path, passphrase):
    course = Course(bank, keys=Keys(passphrase))
    course.save_settings(Settings().override(class_list=["Annika"]))
    course.save(EDITED)
    for opened in (course, course.reopened(Keys(passphrase))):
        assert opened.bank == EDITED
        assert list(opened.settings().people.class_list) == ["Annika"]
    assert not leaks(tmp_path, "Annika", "Puzzle", original_cipher(b"Puzzle").decode())
    assert Course(tmp_path / "OLD.SEC.bak", keys=Keys(passphrase)).bank == BANK
    with pytest.raises(WrongPassphrase):
        Course(bank)


def test_a_change_from_a_second_pc_stays_encrypted(bank, tmp_path, passphrase):
    first, second = (Course(bank, keys=Keys(passphrase)) for _ in range(2))
    first.save(EDITED)
    second.reload()
    second.save(BANK)
    assert not leaks(tmp_path, "Puzzle")
    assert Course(bank, keys=Keys(passphrase)).bank == BANK
