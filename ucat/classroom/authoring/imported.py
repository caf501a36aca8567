"""What an import did, or would do, and how to say it."""

from dataclasses import dataclass, field
from typing import Self

from ucat.files.questions.harvest import Found, Harvest, Remark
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

    @classmethod
    def of(cls, harvest: Harvest) -> Self:
        """Before any question is added."""
        return cls(
            format=harvest.format,
            skipped=list(harvest.skipped),
            notes=list(harvest.notes),
            usable=bool(harvest.found),
        )

    def skip(self, found: Found, why: str) -> None:
        self.skipped.append(_remark(found, why))

    def note(self, found: Found, why: str) -> None:
        self.notes.append(_remark(found, why))

    @property
    def sentence(self) -> str:
        if not self.usable:
            held = "no questions"
            if self.skipped:
                held = f"{count(len(self.skipped), 'question')}, and none can be used"
            return f"Read as {self.format}, it holds {held}. Nothing was written."
        said = f"Imported {count(len(self.added), 'question')} from {self.format}"
        if self.updated:
            said += f", updated {len(self.updated):,}"
        if self.skipped:
            said += f", and left out {len(self.skipped):,}"
        return f"{said}."


def _remark(found: Found, why: str) -> Remark:
    return Remark(where=found.where, why=why, text=shorten(found.question.text, _QUOTED))
