"""What an import left out or noticed, for people and for scripts."""

from collections.abc import Sequence
from dataclasses import asdict

from ucat.cli.common import say
from ucat.files.questions.harvest import Remark


def as_json(*, skipped: Sequence[Remark], notes: Sequence[Remark]) -> dict[str, object]:
    return {
        "skipped": [asdict(remark) for remark in skipped],
        "notes": [asdict(remark) for remark in notes],
    }


def show(sentence: str, *, skipped: Sequence[Remark], notes: Sequence[Remark]) -> None:
    say(sentence)
    for heading, remarks in (("Left out:", skipped), ("Notes:", notes)):
        if remarks:
            say("\n".join(["", heading, *map(line, remarks)]))


def line(remark: Remark) -> str:
    quoted = f" ({remark.text})" if remark.text else ""
    return f"  {remark.where}: {remark.why}{quoted}"
