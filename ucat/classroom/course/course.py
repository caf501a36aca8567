"""A bank with its history, settings and passphrase: what every job starts from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ucat.classroom.course import paths, saving
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.plan.stored import StoredPlan
from ucat.classroom.course.protection import conversion, integrity, original_sec, planted
from ucat.classroom.course.protection.findings import Amiss
from ucat.classroom.course.protection.sealing import Seals
from ucat.classroom.course.same_question import require_own_history
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files import disk, storage
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import PictureFile
from ucat.files.cipher import Keys
from ucat.files.history.blocks import Amendment, format_sitting
from ucat.files.history.file import History, HistoryFile
from ucat.files.history.index import read_index
from ucat.files.history.labels import Wanted
from ucat.files.storage import Form, form_of
from ucat.progress import Progress, silent
from ucat.records import Bank, Sitting


class Course:
    def __init__(
        self,
        bank: Path,
        history: Path | None = None,
        keys: Keys | None = None,
        *,
        bank_only: bool = False,
        unchecked: bool = False,
    ) -> None:
        """Raises WrongPassphrase if a file needs other keys. `bank_only` spares the history.

        `unchecked` leaves the questions to be read, and their faults raised, when first needed.
        """
        self.path = bank
        self.keys = keys
        self._named_history = history
        self._pictures: PictureFile | None = None
        # Kept from now on, so that swapping the bank for a plain one unlocks no plain settings.
        self._take_form(form_of(bank))
        self.find_history()
        self.history.recover()  # first, as a save that was cut short may have involved the bank
        self.file = BankFile.unchecked(bank, keys) if unchecked else BankFile.read(bank, keys)
        if not bank_only and form_of(self.history.path) is Form.ENCRYPTED:
            storage.try_keys(self.history.path, keys)

    def _take_form(self, form: Form) -> None:
        self._form = form
        self.seals = Seals(self.path, self.bank_keys)
        self._stored_plan = StoredPlan(self.path, self.keys, encrypted=self.bank_keys is not None)

    def find_history(self) -> None:
        path = paths.find_history(self.path, self._named_history, encrypted=self.encrypted)
        if path.exists() and self.path.exists() and path.samefile(self.path):
            raise UcatError(f"{path}: this is the bank itself. Name another file as the history.")
        if self.bank_keys and self._is_planted(path):
            path = paths.encrypted_name(path)
        secret = self.encrypted or form_of(path) is not Form.PLAIN
        self.history = HistoryFile(path, self.keys if secret else None)

    def _is_planted(self, found: Path) -> bool:
        """Whether a plain history may have been put there to be taken for the encrypted one."""
        if not storage.is_readable(found):
            return False
        if self._named_history:
            hidden = HistoryFile(paths.encrypted_name(found), self.keys)
            return hidden.path.exists() and self.seals.knows(hidden)
        return not self.seals.vouches_for(found)

    def reopened(self, keys: Keys | None) -> "Course":
        return Course(self.path, self._named_history, keys)

    def moved_to(self, bank: Path, keys: Keys) -> "Course":
        """This course on an encrypted copy of its bank, with its history hidden too."""
        course = Course(bank, self._named_history, keys)
        course.prepare_history()
        return course

    # The bank

    @property
    def bank(self) -> Bank:
        return self.file.bank

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        """The first line of the bank's title, or else its file's name as words."""
        name = self.name.replace("_", " ")
        return self.bank.title.partition("\n")[0] or name[:1].upper() + name[1:]

    @property
    def encrypted(self) -> bool:
        return self._form is not Form.PLAIN

    @property
    def needs_new_passphrase(self) -> bool:
        """Whether one must be chosen before anything is saved."""
        if self.keys:
            return False
        return original_sec.needs_passphrase(bank=self.path, history=self.history.path)

    @property
    def bank_keys(self) -> Keys | None:
        """What the bank and its settings are written with. A plain bank may have `keys` too."""
        return self.keys if self._form is Form.ENCRYPTED else None

    @property
    def pictures(self) -> PictureFile:
        """Kept, since it remembers what it has read."""
        wanted = PictureFile.beside(self.path, self.bank_keys)
        if not self._pictures or self._pictures.path != wanted.path:
            self._pictures = wanted
        return self._pictures

    def reload(self) -> None:
        """Take up what another PC, or a text editor, has changed in the bank."""
        self.history.recover()
        if storage.read(self.path, self.keys) != self.file.data:
            self.file = BankFile.read(self.path, self.keys)

    def convert_if_original(self) -> None:
        """The original's .SEC is never written. The caller holds the bank's lock."""
        if self._form is Form.ORIGINAL:
            original_sec.convert_bank(self.path, self.keys)
            self._take_form(Form.ENCRYPTED)

    def require_questions(self) -> None:
        if not self.bank.questions:
            advice = (
                "there are no questions here. A question is: identifier, text, options, right "
                "option, difficulty, blank line. For another tool's file, use `ucat import`."
            )
            raise FaultyFile(self.path, [Fault(1, advice)])

    def next_id(self) -> int:
        """Above every identifier in the bank or the history, so that none is used twice."""
        return int(max([read_index(self.history).highest_id, *self.bank.position])) + 1

    # Its settings

    @property
    def has_settings(self) -> bool:
        return self._stored_plan.path.exists()

    def settings(self) -> Settings:
        """Those saved beside the bank, or the defaults. A named test has its own."""
        return self.plan().settings

    def plan(self) -> Plan:
        """The settings, classes and named tests as they are now."""
        return self._stored_plan.read()

    def change_plan(self, change: Callable[[Plan], Plan]) -> Plan:
        """`change` gets the plan as it is under a lock, so no other PC's change is lost."""
        with self._changing_settings():
            plan = change(self.plan())
            self._stored_plan.write(plan, self.bank)
        return plan

    def save_settings(self, settings: Settings) -> None:
        """They may replace faulty ones. The classes and tests stay."""
        with self._changing_settings():
            self._stored_plan.write(self._stored_plan.with_settings(settings), self.bank)

    @contextmanager
    def _changing_settings(self) -> Iterator[None]:
        if not self.seals.of_bank.exists and self.bank_keys:
            integrity.require_sound(self)
            self.seals.establish()
        lock = disk.lock_of(self._stored_plan.path)
        with self.seals.of_bank.changing(["settings"]), disk.locked(lock):
            yield

    # Its history

    def read_history(self, progress: Progress = silent, wanted: Wanted | None = None) -> History:
        if self.guarded:
            planted.require_own_hand(self)
        from ucat.files.history import cache  # numpy is slow to load, and signing in needs none

        return cache.read_history(self.history, progress, wanted)

    @property
    def has_own_history(self) -> bool:
        """Whether it is the one that goes by the bank's name."""
        return self._named_history is None or any(
            self.history.path.resolve() == path for path in paths.default_histories(self.path)
        )

    @property
    def plain_history(self) -> Path:
        """Where the history would be, had it not been encrypted."""
        return self._named_history or paths.default_history(self.path, encrypted=False)

    @property
    def guarded(self) -> bool:
        """Whether a plain file among the history's can't be trusted.

        One that the supervisor names for the first time is their own choice.
        """
        if self.bank_keys and self.has_own_history:
            return True
        return self.seals.knows(self.history)

    def refuse_another_bank(self, history: HistoryFile) -> None:
        """Raises AnotherBank. A long history of this bank's is hardly read."""
        if history is self.history and integrity.is_reworded(self):
            return
        if history.path.exists():
            with history.open(lock=False) as contents:
                require_own_history(self.bank, history.sittings(contents))

    def prepare_history(self) -> None:
        """Make sure that sittings can be recorded, with nothing readable if that is wanted."""
        integrity.require_sound(self)
        self.refuse_another_bank(self.history)
        named_plain = self.bank_keys and not self.guarded and planted.readable_files(self)
        if self.history.keys:
            self._encrypt_history()
        self.history.make_appendable()
        self.seals.establish(self.history)
        if named_plain:
            what = f"{self.history.path.name} was readable when it was named, and was taken in."
            self.seals.record(self.history, what)

    def _encrypt_history(self) -> None:
        """An encrypted bank's NAME.txt becomes NAME.sec. Any other history keeps its name."""
        plain = None
        if self.encrypted and not self._named_history:
            plain = paths.default_history(self.path, encrypted=False)
            self.history = HistoryFile(paths.default_history(self.path, encrypted=True), self.keys)
        if not self.guarded:
            conversion.encrypt_history(self.history, replacing=plain)
        elif vouched := list(filter(self.seals.vouches_for, planted.readable_files(self))):
            conversion.encrypt_in_place(self.history, [path for path in vouched if path != plain])
            if plain and plain in vouched:
                conversion.move_sittings(plain, self.history)
            self.seals.stop_vouching()

    def require_history_unchanged(self) -> None:
        """Another PC may have encrypted it, or changed its passphrase, since it was prepared."""
        found = paths.find_history(self.path, self._named_history, encrypted=self.encrypted)
        if not self.history.keys and form_of(found) is not Form.PLAIN:
            raise UcatError(f"{found}: this history is now encrypted. Start ucat again.")
        integrity.require_sound(self)
        self.history.make_appendable()

    def add_sittings(self, sittings: Iterable[Sitting]) -> None:
        """Record many at once, all or none."""
        self.prepare_history()
        with self.history.locked():
            self.history.extend(format_sitting(sitting, self.bank) for sitting in sittings)

    def memo(self, name: str) -> bytes:
        """Data kept beside the history, and as secret as it. Empty if there is none."""
        path = self.history.memo_path(name)
        if not path.exists():
            return b""
        if self.guarded and not self.seals.vouches_for(path):
            return storage.read_secret(path, self.keys)
        return storage.read(path, self.keys)

    # Changing several of them at once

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
        saving.save(
            self, bank=bank, amendments=amendments or {}, memos=memos or {}, progress=progress
        )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """For rewriting, moving or deleting any of the files by other means than `save`.

        It refuses while a student sits, and afterwards seals whatever is there. Whatever was amiss
        before goes on record first, since this would otherwise cover it up.
        """
        for finding in integrity.findings(self):
            if finding.amiss in (Amiss.CHANGED, Amiss.JOURNAL):
                integrity.resolve(self, finding)
        history = self.history
        with conversion.nobody_sitting(history), history.kept(), self.seals.lifted(history):
            yield
