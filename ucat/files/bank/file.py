"""A bank on the disk: plain or encrypted, and changed safely."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files import decoding, storage
from ucat.files.bank.pictures import PictureFile
from ucat.files.bank.reader import ParsedBank, parse_bank
from ucat.files.bank.writer import format_bank, rewrite_bank
from ucat.files.cipher import Keys
from ucat.records import Bank

_NOT_TEXT = {
    b"PK\x03\x04": "a Word document (.docx), a spreadsheet or a zip",
    b"{\\rtf": "a rich text document (.rtf)",
    b"\xd0\xcf\x11\xe0": "an older Word or Excel file",
    b"%PDF": "a PDF",
}


@dataclass(frozen=True)
class BankFile:
    path: Path
    data: bytes  # decrypted
    encoding: str

    @classmethod
    def read(cls, path: Path, keys: Keys | None = None) -> "BankFile":
        return cls.unchecked(path, keys).checked()

    @classmethod
    def unchecked(cls, path: Path, keys: Keys | None = None) -> "BankFile":
        """Known only to be text. Its faults are raised by whatever first needs the questions."""
        return cls._of(path, storage.read(path, keys))

    @classmethod
    def create(cls, path: Path, bank: Bank, keys: Keys | None = None) -> "BankFile":
        """Write a new bank. An existing file is never overwritten."""
        if path.exists():
            raise UcatError(f"{path}: this file already exists. Choose another name.")
        created = cls._of(path, format_bank(bank).encode()).checked()
        created._must_hold(bank)
        PictureFile.beside(path, keys).add(bank.pictures)
        storage.write(path, created.data, keys)
        return created

    @classmethod
    def _of(cls, path: Path, data: bytes) -> "BankFile":
        for start, kind in _NOT_TEXT.items():
            if data.startswith(start):
                advice = "Use File, Save As, Plain Text (.txt). For an export, use `ucat import`."
                raise FaultyFile(path, [Fault(1, f"this is {kind}, not plain text. {advice}")])
        _, encoding = decoding.decode(data, path, remember=True)
        return cls(path=path, data=data, encoding=encoding)

    @cached_property
    def parsed(self) -> ParsedBank:
        return parse_bank(self.data.decode(self.encoding), self.path)

    def checked(self) -> "BankFile":
        """Raises FaultyFile."""
        _ = self.parsed
        return self

    @property
    def bank(self) -> Bank:
        return self.parsed.bank

    @property
    def encoding_name(self) -> str:
        return decoding.label(self.encoding)

    def changed_to(self, bank: Bank) -> "BankFile":
        """This file holding `bank`, in memory. Questions are changed or added, never removed."""
        text = rewrite_bank(self.data.decode(self.encoding), self.parsed, bank)
        data = text.encode("utf-8")
        # The file keeps its encoding as long as that still reads back.
        with suppress(UnicodeError, UcatError):
            kept = text.encode(self.encoding)
            if decoding.decode(kept, self.path)[0] == text:
                data = kept
        changed = self._of(self.path, data).checked()
        changed._must_hold(bank)
        return changed

    def _must_hold(self, bank: Bank) -> None:
        """Nothing is written unless it reads back as it was meant."""
        if len(self.data) > storage.MAX_BYTES:
            raise UcatError(f"{self.path}: the bank would be over the limit of 256 MB.")
        for question in bank:
            if question not in self.bank:
                raise UcatError(
                    f"{self.path}: question {question.id} would not read back as it was "
                    "written, so nothing was changed. Check it for an empty text or option."
                )
