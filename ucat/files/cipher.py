"""The encrypted format: a header line, then one Fernet token a line.

Each token holds its file's random identifier and its own number, so it can't move unnoticed.
`cryptography` is imported where it is used, so that a plain bank never waits for it.
"""

import base64
import hashlib
import hmac
import re
import secrets
import string
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

from ucat.errors import UcatError, WrongPassphrase

MAGIC = b"ucat-encrypted "
TOKEN_START = b"gAAAAA"  # Fernet's version byte and the top of its timestamp
VERSION = 1
_BASE64 = f"{string.ascii_letters}{string.digits}-_".encode()

_HEADER = re.compile(
    rb"argon2id t=(?P<passes>\d{1,9}) m=(?P<kibibytes>\d{1,12}) p=(?P<lanes>\d{1,9})"
    rb" salt=(?P<salt>[0-9a-f]{32})"
    rb"(?: file=(?P<file>[0-9a-f]{16}) check=(?P<check>[0-9a-f]{16}) sum=[0-9a-f]{8})?"
)


@dataclass(frozen=True, slots=True)
class Recipe:
    """How a passphrase becomes a key. The defaults are RFC 9106's second recommendation."""

    salt: bytes
    passes: int = 3
    kibibytes: int = 64 * 1024
    lanes: int = 4

    @property
    def affordable(self) -> bool:
        """A header could otherwise ask for hours of work, or all of the memory."""
        memory_fits = 8 * self.lanes <= self.kibibytes <= 512 * 1024
        return 1 <= self.passes <= 10 and 1 <= self.lanes <= 16 and memory_fits


class Keys:
    """A passphrase, and the keys derived from it so far. It lives only in memory."""

    def __init__(self, passphrase: str) -> None:
        self._secret = _as_bytes(passphrase)
        self._derived: dict[Recipe, bytes] = {}

    def matches(self, passphrase: str) -> bool:
        return hmac.compare_digest(self._secret, _as_bytes(passphrase))

    def recipe(self) -> Recipe:
        """For a new file. Files made together share a salt, so that one slow derivation serves."""
        return next(iter(self._derived), None) or Recipe(secrets.token_bytes(16))

    def key(self, recipe: Recipe) -> bytes:
        from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

        if recipe not in self._derived:
            self._derived[recipe] = Argon2id(
                salt=recipe.salt,
                length=32,
                iterations=recipe.passes,
                lanes=recipe.lanes,
                memory_cost=recipe.kibibytes,
            ).derive(self._secret)
        return self._derived[recipe]


def _as_bytes(passphrase: str) -> bytes:
    # macOS and Windows type the same accent as different characters.
    return unicodedata.normalize("NFC", passphrase).encode("utf-8", "surrogatepass")


def _recipe_of(header: re.Match[bytes]) -> Recipe:
    return Recipe(
        salt=bytes.fromhex(header["salt"].decode()),
        passes=int(header["passes"]),
        kibibytes=int(header["kibibytes"]),
        lanes=int(header["lanes"]),
    )


def _check(key: bytes) -> bytes:
    """Stored in the header, to tell a wrong passphrase before any record is tried."""
    return hmac.new(key, b"ucat passphrase check", hashlib.sha256).hexdigest()[:16].encode()


def _is_exact_base64(token: bytes) -> bool:
    """Decoders forgive stray characters and spare bits. Those are damage too. Raises ValueError.

    Only the last four characters can hold padding or spare bits.
    """
    if len(token) % 4 or token[:-4].translate(None, _BASE64):
        return False
    return base64.urlsafe_b64encode(base64.urlsafe_b64decode(token[-4:])) == token[-4:]


@dataclass(frozen=True, slots=True)
class Record:
    file: bytes  # the identifier of the file that it was written for
    number: int
    data: bytes


class Cipher:
    """Makes and opens the records of one file."""

    def __init__(self, key: bytes, file: bytes | None) -> None:
        from cryptography.fernet import Fernet

        self._fernet = Fernet(base64.urlsafe_b64encode(key))
        self.file = file  # None under a damaged header

    @classmethod
    def create(cls, keys: Keys, identifier: str = "") -> tuple["Cipher", bytes]:
        """A cipher for a new file, and its header line."""
        recipe = keys.recipe()
        key = keys.key(recipe)
        file = identifier or secrets.token_hex(8)
        settings = (
            f"{VERSION} argon2id t={recipe.passes} m={recipe.kibibytes} p={recipe.lanes} "
            f"salt={recipe.salt.hex()} file={file} check={_check(key).decode()}"
        )
        line = MAGIC + settings.encode()
        return cls(key, file.encode()), line + b" sum=%08x\n" % zlib.crc32(line)

    @classmethod
    def from_header(cls, line: bytes, keys: Keys, path: Path) -> "Cipher":
        """The header's checksum is what tells a damaged salt from a wrong passphrase."""
        body, _, checksum = line.rstrip(b"\r\n").rpartition(b" sum=")
        sound = checksum == b"%08x" % zlib.crc32(body)
        if sound and not body.startswith(MAGIC + b"%d " % VERSION):
            raise UcatError(f"{path}:1: a newer ucat wrote this file. Upgrade ucat to open it.")
        found = _HEADER.search(line)
        recipe = _recipe_of(found) if found else None
        if not found or not recipe or not recipe.affordable:
            raise UcatError(
                f"{path}:1: the file is damaged: its first line holds no usable key settings. "
                "Restore it from a backup."
            )
        key = keys.key(recipe)
        if sound and found["check"] != _check(key):
            raise WrongPassphrase(f"{path}: wrong passphrase. Check Caps Lock and try again.")
        return cls(key, found["file"] if sound else None)

    def seal(self, number: int, data: bytes) -> bytes:
        assert self.file is not None
        return self._fernet.encrypt(self.file + number.to_bytes(8, "big") + data) + b"\n"

    def open(self, token: bytes) -> Record | None:
        """None if the token is damaged, or was made with another key."""
        from cryptography.fernet import InvalidToken

        try:
            if not _is_exact_base64(token):
                return None
            plain = self._fernet.decrypt(token)
        except (InvalidToken, ValueError):
            return None
        return Record(file=plain[:16], number=int.from_bytes(plain[16:24], "big"), data=plain[24:])
