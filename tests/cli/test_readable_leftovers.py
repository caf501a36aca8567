import zipfile

from tests.faults import School
from tests.school import school
from tests.support import leaks


def test_encrypting_names_every_readable_file_that_it_leaves(ucat, tmp_path, passphrase, no_sync):
    bank, elsewhere = School(tmp_path / "work", encrypted=False).path, tmp_path / "stick.zip"
    (bank.parent / "lab.txt").unlink()
    for job in (
        ("add-test", bank, "Week 1"),
        ("backup", bank, "-o", elsewhere),
        ("recalibrate", bank),
        ("restore", elsewhere, "-o", bank.parent, "--yes"),
        ("recalibrate", bank),
        ("backup", bank),
    ):
        assert ucat(*job).code == 0
    assert list(tmp_path.rglob("*.bak"))
    said = ucat("encrypt", bank, "--remove-plain").out
    assert leaks(tmp_path, "Puzzle", "Week 1") == []
    backups = list(tmp_path.rglob("*.zip"))
    assert len(backups) == 3
    for path in backups:
        with zipfile.ZipFile(path) as archive:
            is_readable = any(b"Puzzle" in archive.read(name) for name in archive.namelist())
        # Those beside the bank are encrypted with it.
        assert is_readable == (path == elsewhere)
    assert str(elsewhere) in said


def test_code_slips_are_named_and_go_with_the_readable_bank(ucat, tmp_path, passphrase, no_sync):
    bank = school(tmp_path).path
    slips, other = bank.with_name("to print.html"), bank.with_name("notes.html")
    other.write_text('<main class="slips"><p class="code">OTHERS</p>')
    ucat("roster", bank, "--slips", slips)
    assert str(slips) in ucat("encrypt", bank).out and slips.exists()
    assert str(slips) in ucat("encrypt", bank, "--force", "--remove-plain").out
    assert other.exists() and not slips.exists()
