"""What is remembered beside a history, of its last recalibration and of mended keys."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.records import Question, QuestionId, Sitting

STARTS, MENDED, UNDO = "starts", "mended", "undo"
Steps = tuple[float, ...]


class Trace(NamedTuple):
    """What the last recalibration knew of a question. Depths count from the line's oldest value."""

    depth: int
    start: float
    written_depth: int
    marks: list[int]  # each option's score then


@dataclass
class StartsMemo:
    traces: dict[QuestionId, Trace] = field(default_factory=dict)
    steps: dict[str, tuple[Steps, Steps]] = field(default_factory=dict)  # start, and as written

    @classmethod
    def read(cls, course: Course, sittings: Sequence[Sitting]) -> "StartsMemo":
        """Empty if it is missing, unreadable, or left by an earlier history of the same name."""
        with suppress(UcatError, ValueError, KeyError, TypeError):
            saved = json.loads(course.memo(STARTS))
            if sittings and saved["first"] == sittings[0].id:
                return cls(
                    {identifier: Trace(*trace) for identifier, trace in saved["traces"]},
                    {scale: (tuple(old), tuple(new)) for scale, (old, new) in saved["steps"]},
                )
        return cls()

    def packed(self, sittings: Sequence[Sitting]) -> bytes:
        traces, steps = list(self.traces.items()), list(self.steps.items())
        return json.dumps({"first": sittings[0].id, "traces": traces, "steps": steps}).encode()

    def is_rekeyed(self, question: Question) -> bool:
        """Whether its key has changed since the last recalibration."""
        trace = self.traces.get(question.id)
        return trace is not None and trace.marks != marks_of(question)


def marks_of(question: Question) -> list[int]:
    return [question.score(choice + 1) for choice in range(len(question.options))]


def mended_keys(course: Course) -> set[QuestionId]:
    """The questions whose key was mended from a report, which revised some measures."""
    with suppress(UcatError, ValueError, TypeError):
        return set(json.loads(course.memo(MENDED)))
    return set()


def with_mended_key(course: Course, question: Question) -> dict[str, bytes]:
    """For `Course.save`."""
    return {MENDED: json.dumps(sorted({*mended_keys(course), question.id})).encode()}
