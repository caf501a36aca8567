"""What an import did, or would do, and how to say it."""

from dataclasses import dataclass, field
from typing import Self

from ucat.files.questions.harvest import Found, Harvest, Remark
from ucat.files.questions.sources import why_nothing
from ucat.text import count, shorten

_QUOTED = 80  # characters of a question, in a remark about it


@dataclass(kw_only=True)
class Imported:
    format: str
    skipped: list[Remark]
    notes: list[Remark]
    added: list[Found] = field(default_factory=list)  # with their identifiers in the bank
    updated: list[Found] = field(default_factory=list)
    edits_left: int = 0  # edited rows of the bank's own export, which `update` would take
    usable: bool = True  # if not, nothing was written
    advice: str = ""  # for a source in which no question was found

    @classmethod
    def of(cls, harvest: Harvest) -> Self:
        """Before any question is added."""
        return cls(
            format=harvest.format,
            skipped=list(harvest.skipped),
            notes=list(harvest.notes),
            usable=bool(harvest.found),
            advice="" if harvest.found or harvest.skipped else why_nothing(harvest),
        )

    def skip(self, found: Found, why: str) -> None:
        self.skipped.append(_remark(found, why))

    def note(self, found: Found, why: str) -> None:
        self.notes.append(_remark(found, why))

    @property
    def drafts(self) -> int:
        """How many of those added have no key yet."""
        return sum(found.question.is_draft for found in self.added)

    @property
    def sentence(self) -> str:
        return self._in_words("Imported", "updated", "left out")

    @property
    def forecast(self) -> str:
        """Before anything is written."""
        return self._in_words("This will import", "update", "leave out")

    def _in_words(self, imported: str, updated: str, left_out: str) -> str:
        if not self.usable:
            held = "no questions"
            if self.skipped:
                held = f"{count(len(self.skipped), 'question')}, and none can be used"
            said = f"Read as {self.format}, it holds {held}. Nothing was written."
            return f"{said} {self.advice}".strip()
        said = f"{imported} {count(len(self.added) - self.drafts, 'question')}"
        if self.drafts:
            said += f" and {count(self.drafts, 'draft')} with no key"
        said += f" from {self.format}"
        if self.updated:
            said += f", {updated} {len(self.updated):,}"
        if self.skipped:
            said += f", and {left_out} {len(self.skipped):,}"
        return f"{said}."


def _remark(found: Found, why: str) -> Remark:
    return Remark(where=found.where, why=why, text=shorten(found.question.text, _QUOTED))
