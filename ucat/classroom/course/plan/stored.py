"""The settings file beside a bank, which holds its plan."""

from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.plan.file import plan_from_toml, plan_to_toml
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.settings.file import text_of
from ucat.classroom.course.settings.owner import owner_line
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import Fault, FaultyFile
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.storage import Form, form_of
from ucat.records import Bank


class StoredPlan:
    def __init__(self, bank: Path, keys: Keys | None, *, encrypted: bool) -> None:
        """A plain bank may have `keys` too, for its history."""
        self.path = paths.settings_of(bank, encrypted=encrypted)
        self._keys, self._encrypted = keys, encrypted
        self._last = "", Plan()  # the text when it was last read, and its meaning

    def read(self) -> Plan:
        """Parsed only when it changes."""
        text = self._text()
        known, plan = self._last
        if text != known:
            plan = plan_from_toml(text, self.path) if text else Plan()
            self._last = text, plan
        return plan

    def with_settings(self, settings: Settings) -> Plan:
        """The file's own settings aren't read, so they may be faulty."""
        return plan_from_toml(self._text(), self.path, settings)

    def write(self, plan: Plan, bank: Bank) -> None:
        """The caller holds its lock."""
        data = plan_to_toml(plan).encode()
        if self._encrypted:  # a seal knows whose it is
            storage.write(self.path, data, self._keys)
        else:
            storage.write(self.path, data + owner_line(bank))

    def _text(self) -> str:
        if not self.path.exists():
            return ""
        # Or a student could switch practice mode on, and be shown the keys.
        if self._encrypted and form_of(self.path) is not Form.ENCRYPTED:
            advice = "an encrypted bank's settings must be encrypted too. Delete this file."
            raise FaultyFile(self.path, [Fault(1, advice)])
        return text_of(self.path, self._keys)
