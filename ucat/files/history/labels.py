"""Who sat what, and when: read from a block at a small part of the cost of its answers."""

import re
from collections.abc import Callable
from typing import NamedTuple, Self

from ucat.records import Sitting

_LINE = re.compile(r"\n[ \t]*(Test-taker['’]s name|Student|Class|Test|Purpose|Site|Date):(.*)")


class SittingLabel(NamedTuple):
    name: str
    student_id: str
    class_name: str
    test: str
    purpose: str
    day: str  # as 2026-01-31, or empty
    site: str = ""

    @classmethod
    def read(cls, block: str) -> Self:
        heading = "\n" + block[: block.find("\nQuestion identifier:")]
        values = {label: value.strip() for label, value in reversed(_LINE.findall(heading))}
        return cls(
            name=values.get("Test-taker's name") or values.get("Test-taker’s name", ""),
            student_id=values.get("Student", ""),
            class_name=values.get("Class", ""),
            test=values.get("Test", ""),
            purpose=values.get("Purpose", ""),
            day=values.get("Date", "")[:10],
            site=values.get("Site", ""),
        )

    @classmethod
    def of(cls, sitting: Sitting) -> Self:
        return cls(
            name=sitting.name,
            student_id=sitting.student_id,
            class_name=sitting.class_name,
            test=sitting.test,
            purpose=sitting.purpose,
            day=sitting.date.date().isoformat() if sitting.date else "",
            site=sitting.site,
        )


Wanted = Callable[[SittingLabel], bool]
