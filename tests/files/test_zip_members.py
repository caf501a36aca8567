"""A bank's zip of pictures, and a backup, that aren't as ucat left them."""

import io
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest

from ucat.errors import UcatError
from ucat.files import backup
from ucat.files.bank.pictures import PictureFile
from ucat.records import Picture

NOTE = b'{"format": 1, "bank": "quiz.txt", "made": "2027-01-04T09:00:00+00:00"}'
READERS = {
    "é.png": lambda path: PictureFile(path).has(Picture("é.png")),
    "ucat-backup.json": backup.read_note,
    "quiz.txt": backup.is_readable,
}


def zipped(name, data, method):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for each, contents in ({"ucat-backup.json": NOTE, "é.png": b""} | {name: data}).items():
            archive.writestr(zipfile.ZipInfo(each), contents, method)
    return packed.getvalue()


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("name", READERS)
def test_a_member_that_understates_its_size_is_not_unpacked(tmp_path, name, method):
    size = 20 * 2**20
    data = zipped(name, bytes(size), method).replace(struct.pack("<I", size), b"\x05\0\0\0")
    (path := tmp_path / "odd.zip").write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(UcatError):
            READERS[name](path)
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", READERS)
def test_any_one_damaged_byte_is_harmless_or_gets_a_message(tmp_path, name):
    sound, path = zipped("quiz.txt", b"A bank", zipfile.ZIP_DEFLATED), tmp_path / "odd.zip"
    refused = 0
    for place in range(len(sound)):
        path.write_bytes(sound[:place] + b"\xff" + sound[place + 1 :])
        refused += 1
        with suppress(UcatError):
            READERS[name](path)
            refused -= 1
    assert 0 < refused < len(sound)
