"""A bank with its history, settings and passphrase: what every job starts from."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from ucat.classroom.course import conversion, paths
from ucat.classroom.course.same_question import AnotherBank, still_matches
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_file import read_settings, to_toml
from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files import disk, storage
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.history.blocks import Amendment, format_sitting
from ucat.files.history.file import History, HistoryFile
from ucat.files.history.index import read_index
from ucat.files.storage import Form, form_of
from ucat.progress import Progress, silent
from ucat.records import Bank, Sitting


class Course:
    def __init__(
        self,
        bank: Path,
        history: Path | None = None,
        keys: Keys | None = None,
        bank_only: bool = False,
    ) -> None:
        """Raises WrongPassphrase if a file needs other keys. `bank_only` spares the history."""
        self.path, self.keys = bank, keys
        self._form, self._named_history = form_of(bank), history
        path = paths.find_history(bank, history, self.encrypted)
        if path.exists() and bank.exists() and path.samefile(bank):
            raise UcatError(f"{path}: this is the bank itself. Name another file as the history.")
        secret = self.encrypted or form_of(path) is not Form.PLAIN
        self.history = HistoryFile(path, keys if secret else None)
        self.history.recover()
        self.file = BankFile.read(bank, keys)
        if not bank_only and form_of(path) is Form.ENCRYPTED:
            storage.try_keys(path, keys)

    @property
    def bank(self) -> Bank:
        return self.file.bank

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def encrypted(self) -> bool:
        return self._form is not Form.PLAIN

    @property
    def needs_new_passphrase(self) -> bool:
        """The original's .SEC files open without one, but are only ever written as Fernet."""
        path = self.history.path
        return self.keys is None and (
            form_of(path) is Form.ORIGINAL or (self.encrypted and path.suffix.lower() == ".sec")
        )

    def reopened(self, keys: Keys | None) -> "Course":
        return Course(self.path, self._named_history, keys)

    def moved_to(self, bank: Path, keys: Keys) -> "Course":
        """This course on an encrypted copy of its bank, with its history hidden too."""
        course = Course(bank, self._named_history, keys)
        course.prepare_history()
        return course

    def reload(self) -> None:
        """Take up what another PC, or a text editor, has changed in the bank."""
        self.history.recover()
        if storage.read(self.path, self.keys) != self.file.data:
            self.file = BankFile.read(self.path, self.keys)

    def require_questions(self) -> None:
        if not self.bank.questions:
            advice = (
                "there are no questions here. A question is: identifier, text, options, right "
                "option, difficulty, blank line. For another tool's file, use `ucat import`."
            )
            raise FaultyFile(self.path, [Fault(1, advice)])

    @property
    def has_settings(self) -> bool:
        return self._settings.exists()

    @property
    def _settings(self) -> Path:
        return paths.settings_of(self.path, self._form is Form.ENCRYPTED)

    def settings(self) -> Settings:
        """The settings saved beside the bank, or the `ucat` design."""
        if not self.has_settings:
            return Settings()
        # Or a student could switch practice mode on, and be shown the keys.
        if self._form is Form.ENCRYPTED and form_of(self._settings) is not Form.ENCRYPTED:
            advice = "an encrypted bank's settings must be encrypted too. Delete this file."
            raise FaultyFile(self._settings, [Fault(1, advice)])
        return read_settings(self._settings, self.keys)

    def save_settings(self, settings: Settings) -> None:
        keys = self.keys if self._form is Form.ENCRYPTED else None
        storage.write(self._settings, to_toml(settings).encode(), keys)

    def read_history(self, progress: Progress = silent) -> History:
        return self.history.read(progress)

    def next_id(self) -> int:
        """Above every identifier in the bank or the history, so that none is used twice."""
        return int(max([read_index(self.history).highest_id, *self.bank.position])) + 1

    def prepare_history(self) -> None:
        """Make sure that sittings can be recorded, with nothing readable if that is wanted."""
        self.refuse_another_bank(self.history)
        if self.history.keys:
            self._hide_plain_files()
        self.history.make_appendable()

    def require_history_unchanged(self) -> None:
        """Another PC may have encrypted it, or changed its passphrase, since it was prepared."""
        found = paths.find_history(self.path, self._named_history, self.encrypted)
        if not self.history.keys and form_of(found) is not Form.PLAIN:
            raise UcatError(f"{found}: this history is now encrypted. Start ucat again.")
        self.history.make_appendable()

    def add_sittings(self, sittings: Iterable[Sitting]) -> None:
        """Record many at once, all or none."""
        self.prepare_history()
        with self.history.locked():
            self.history.extend(format_sitting(sitting, self.bank) for sitting in sittings)

    def save(
        self,
        bank: Bank | None = None,
        amendments: Mapping[str, Amendment] | None = None,
        memos: Mapping[str, bytes] | None = None,
        progress: Progress = silent,
    ) -> None:
        """Change the bank, sittings (by identifier) and memos: all or none, keeping backups.

        The history is read again under its lock, so sittings added meanwhile are kept.
        """
        changed = self.file.changed_to(bank) if bank and bank != self.bank else None
        if amendments or memos:
            self.prepare_history()
        indexed = self.history.index.exists()
        files: dict[Path, Iterable[bytes]] = {}
        with ExitStack() as locks:
            if amendments or memos:
                locks.enter_context(self.history.locked())
            if changed:
                locks.enter_context(disk.locked(disk.lock_of(self.path)))
                files[self.path] = self._bank_to_write(changed)
            if amendments:
                blocks = self.history.amended(amendments, progress)
                files[self.history.path] = self.history.packed(blocks)
                self.history.before_rewrite()
            for name, data in (memos or {}).items():
                files[self._memo_path(name)] = storage.pack([data], self.history.keys)
            if len(files) > 1:
                disk.write_together(files, self.history.intent)
            elif files:
                disk.write(*files.popitem())
        self.file = changed or self.file
        if changed and self._form is Form.ORIGINAL:
            self._form = Form.ENCRYPTED
            disk.remove(paths.settings_of(self.path, encrypted=False))
        if indexed and amendments:
            read_index(self.history)  # so that the next student doesn't wait for it

    def memo(self, name: str) -> bytes:
        """Data kept beside the history, and as secret as it. Empty if there is none."""
        path = self._memo_path(name)
        return storage.read(path, self.keys) if path.exists() else b""

    def _memo_path(self, name: str) -> Path:
        return self.history.folder / f"{name}.memo"

    def _bank_keys(self) -> Keys | None:
        if self.encrypted and self.keys is None:
            raise UcatError(f"{self.path}: convert the original's file first, with `ucat encrypt`.")
        return self.keys if self.encrypted else None

    def _bank_to_write(self, changed: BankFile) -> Iterable[bytes]:
        keys = self._bank_keys()
        if storage.read(self.path, keys) != self.file.data:
            raise UcatError(
                f"{self.path}: the bank was changed elsewhere meanwhile, so nothing was saved. "
                "Open it again."
            )
        storage.keep_backup(self.path, keys)
        if keys and self._form is Form.ORIGINAL:
            conversion.encrypt_settings(self.path, self.path, keys)
        return storage.pack([changed.data], keys)

    def refuse_another_bank(self, history: HistoryFile) -> None:
        """One matching answer is enough, so a long history is hardly read."""
        if not history.path.exists():
            return
        with history.open(lock=False) as contents:
            answers = (a for sitting in history.sittings(contents) for a in sitting.answers)
            matches = (still_matches(answer, self.bank) for answer in answers)
            # A history with no answers is anyone's.
            if not next(matches, True) and not any(matches):
                raise AnotherBank

    def _hide_plain_files(self) -> None:
        plain = paths.default_history(self.path, ".txt")
        if self.encrypted and not self._named_history:
            self.history = HistoryFile(paths.default_history(self.path, ".sec"), self.keys)
            if plain.exists():
                conversion.absorb(self.history, plain)
        conversion.encrypt_in_place(self.history)
