import base64
import zlib

import pytest
from cryptography.fernet import Fernet
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from tests.support import make_bank, make_sitting
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile

BANK = make_bank(5)
KEYS = Keys("four plain words here")


def add(history, name):
    history.append(format_sitting(make_sitting(BANK, name, {1: 1, 2: 3}), BANK))


@pytest.fixture
def history(tmp_path):
    """Lines: the header, the empty first record, then A, B, C and D."""
    history = HistoryFile(tmp_path / "h.sec", KEYS)
    history.make_appendable()
    for name in "ABCD":
        add(history, name)
    return history


def outcome(history):
    read = history.read()
    return "".join(sitting.name for sitting in read.sittings), read.damage, read.notes


def rearrange(history, order):
    lines = history.path.read_bytes().splitlines(keepends=True)
    history.path.write_bytes(b"".join(lines[n] for n in order))


def test_the_format_is_fernet_under_argon2id_as_documented(tmp_path):
    storage.write(tmp_path / "b.sec", b"the bank", KEYS)
    header, token = (tmp_path / "b.sec").read_bytes().splitlines()
    given = dict(part.split("=") for part in header.decode().split()[3:])
    key = Argon2id(
        salt=bytes.fromhex(given["salt"]),
        length=32,
        iterations=int(given["t"]),
        lanes=int(given["p"]),
        memory_cost=int(given["m"]),
    ).derive(b"four plain words here")
    plain = Fernet(base64.urlsafe_b64encode(key)).decrypt(token)
    assert plain == given["file"].encode() + bytes(8) + b"the bank"


def test_a_wrong_passphrase_is_not_called_damage(history):
    with pytest.raises(WrongPassphrase, match="wrong passphrase"):
        HistoryFile(history.path, Keys("another")).read()


@pytest.mark.parametrize(
    ("order", "names", "said"),
    [
        ([0, 1, 2, 4, 5], "ACD", ":4: the file is damaged: a record is missing"),
        ([0, 1, 2, 3, 3, 4, 5], "ABCD", ":5: the file is damaged: this record is repeated"),
        ([0, 1, 2, 4, 3, 5], "ACBD", ":5: the file is damaged: this record is out of order"),
        ([0], "", "its records are missing"),
    ],
)
def test_each_kind_of_tampering_is_named(history, order, names, said):
    rearrange(history, order)
    found, damage, _ = outcome(history)
    assert (found, len(damage)) == (names, 1)
    assert said in damage[0]


def test_a_record_from_another_file_is_refused(history, tmp_path):
    other = HistoryFile(tmp_path / "other.sec", KEYS)
    other.make_appendable()
    for name in "VWXYZ":
        add(other, name)
    with history.path.open("ab") as file:
        file.write(other.path.read_bytes().splitlines(keepends=True)[-1])
    names, damage, _ = outcome(history)
    assert names == "ABCD"
    assert "another file" in damage[0]


def test_every_flipped_byte_is_reported_and_costs_one_sitting_at_most(history):
    data = history.path.read_bytes()
    for place in range(data.index(b" file="), len(data)):
        history.path.write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        with storage.Contents(history.path, KEYS) as contents:
            assert b"".join(contents).count(b"Test-taker") >= 3, place
        assert contents.damage, place


@pytest.mark.parametrize("place", [3, 15, 28, 50])
def test_a_damaged_header_is_not_called_a_wrong_passphrase(history, place):
    data = bytearray(history.path.read_bytes())
    data[place] ^= 1
    history.path.write_bytes(data)
    with pytest.raises(UcatError, match="damaged"):
        storage.read(history.path, Keys("four plain words here"))


def test_a_flipped_last_record_is_still_reported_after_an_append(history):
    data = bytearray(history.path.read_bytes())
    data[-40] ^= 1
    history.path.write_bytes(data)
    add(history, "E")
    names, damage, _ = outcome(history)
    assert (names, len(damage)) == ("ABCE", 1)


def test_a_torn_last_record_is_a_note_and_no_damage(history):
    history.path.write_bytes(history.path.read_bytes()[:-100])
    names, damage, notes = outcome(history)
    assert (names, damage, len(notes)) == ("ABC", [], 1)


def test_two_torn_appends_in_a_row_are_no_damage(history):
    for name in "EF":
        history.path.write_bytes(history.path.read_bytes()[:-100])
        add(history, name)
    assert outcome(history) == ("ABCF", [], [])


def test_a_header_cannot_ask_for_all_the_memory(history):
    header, rest = history.path.read_bytes().split(b"\n", 1)
    body = header.rpartition(b" sum=")[0].replace(b"m=65536", b"m=999999999")
    history.path.write_bytes(body + b" sum=%08x\n" % zlib.crc32(body) + rest)
    with pytest.raises(UcatError, match="no usable key settings"):
        history.read()
