"""Journal format 2: each entry as a JSON object.

Every stored name is spelt out here, so renaming a field in the code changes no file. A name that
is read with `get` may be absent, which is how the format gains a field.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, assert_never

from ucat.files.history import events
from ucat.files.history.events import Entry, Event, Pending
from ucat.records import Accepted, Ended, Kind, Passage, Picture, Question, Role

VERSION = 2
Stored = dict[str, Any]


def store_entry(entry: Entry) -> Stored:
    # "event" and "format" stand where format 1 has them, so 1.0.0 can tell that this is newer.
    stored = {"event": entry.number, **_store_event(entry.event)}
    stored["used"] = round(entry.seconds_used, 3)
    if entry.date:
        stored["at"] = entry.date.isoformat(timespec="seconds")
    match entry.next:
        case Pending(question=question, role=role, order=order):
            stored["next"] = {"question": question, "role": role, "order": order}
        case ended:
            stored["ended"] = ended
    return stored


def read_entry(stored: Stored) -> Entry:
    """Raises LookupError, TypeError or ValueError if this is no entry."""
    following: Pending | Ended
    if pending := stored.get("next"):
        following = Pending(
            question=pending["question"],
            role=Role(pending["role"]),
            order=tuple(pending.get("order", ())),
        )
    else:
        following = Ended(stored["ended"])
    return Entry(
        number=stored["event"],
        seconds_used=stored["used"],
        date=datetime.fromisoformat(stored["at"]) if "at" in stored else None,
        event=_read_event(stored),
        next=following,
    )


def _store_event(event: Event) -> Stored:
    match event:
        case events.Opened():
            return {"kind": "opened", "format": VERSION, **_store_opening(event)}
        case events.Answered():
            return {
                "kind": "answered",
                "question": _store_question(event.question),
                "role": event.role,
                "order": event.order,
                "choice": event.choice,
                "typed": event.typed,
                "seconds": event.seconds,
            }
        case events.Changed(question=question, choice=choice, typed=typed):
            return {"kind": "changed", "question": question, "choice": choice, "typed": typed}
        case events.ReviewEnded():
            return {"kind": "review ended"}
        case events.Resumed(date=date, device=device):
            resumed = {"kind": "resumed", "date": date.isoformat(timespec="seconds")}
            return resumed | ({"device": device} if device else {})
        case events.Mended(lost=lost):
            return {"kind": "mended", "lost": lost}
        case events.Paused():
            return {"kind": "paused"}
        case events.Cleared(answers=answers):
            return {"kind": "cleared", "answers": answers}
        case events.TimeAdded(seconds=seconds):
            return {"kind": "time added", "seconds": seconds}
        case events.TimeNoted():
            return {"kind": "time noted"}
        case events.Renamed(name=name):
            return {"kind": "renamed", "name": name}
        case events.Stopped(reason=reason):
            return {"kind": "stopped", "reason": reason}
        case events.Filing():
            return {"kind": "filing"}
    assert_never(event)


def _read_event(stored: Stored) -> Event:
    match stored["kind"]:
        case "opened":
            return _read_opening(stored)
        case "answered":
            return events.Answered(
                question=_read_question(stored["question"]),
                role=Role(stored["role"]),
                order=tuple(stored.get("order", ())),
                choice=stored["choice"],
                typed=stored.get("typed", ""),
                seconds=stored["seconds"],
            )
        case "changed":
            return events.Changed(
                question=stored["question"], choice=stored["choice"], typed=stored.get("typed", "")
            )
        case "review ended":
            return events.ReviewEnded()
        case "resumed":
            return events.Resumed(
                date=datetime.fromisoformat(stored["date"]), device=stored.get("device", "")
            )
        case "mended":
            return events.Mended(lost=stored["lost"])
        case "paused":
            return events.Paused()
        case "cleared":
            return events.Cleared(answers=stored["answers"])
        case "time added":
            return events.TimeAdded(seconds=stored["seconds"])
        case "time noted":
            return events.TimeNoted()
        case "renamed":
            return events.Renamed(name=stored["name"])
        case "stopped":
            return events.Stopped(reason=Ended(stored["reason"]))
        case "filing":
            return events.Filing()
    raise ValueError("no such kind of event")


def _store_opening(opened: events.Opened) -> Stored:
    return {
        "sitting": opened.sitting,
        "date": opened.date.isoformat(timespec="seconds"),
        "name": opened.name,
        "student": opened.student,
        "class": opened.class_name,
        "test": opened.test,
        "purpose": opened.purpose,
        **({"site": opened.site} if opened.site else {}),
        "bank": opened.bank_name,
        "sample": _store_table(opened.sample),
        "seed": opened.seed,
        "design": opened.design,
        "rules": opened.rules,
        "design_line": opened.design_line,
        "seconds_allowed": opened.seconds_allowed,
        "start": opened.start,
        "avoid": opened.avoid,
        "earlier_sittings": opened.earlier_sittings,
        "times_asked": _store_table(opened.times_asked),
        "times_passed_over": _store_table(opened.times_passed_over),
        "difficulties": _store_table(opened.difficulties),
        "thresholds": _store_table(opened.thresholds),
        **({"withheld": opened.withheld} if opened.withheld else {}),
        **({"device": opened.device} if opened.device else {}),
        **({"errors": _store_table(opened.errors)} if opened.errors else {}),
        **({"guessing": opened.guessing} if opened.guessing != 1 else {}),
    }


def _read_opening(stored: Stored) -> events.Opened:
    thresholds = _read_table(stored["thresholds"])
    return events.Opened(
        sitting=stored["sitting"],
        date=datetime.fromisoformat(stored["date"]),
        name=stored["name"],
        student=stored.get("student", ""),
        class_name=stored.get("class", ""),
        test=stored.get("test", ""),
        purpose=stored.get("purpose", ""),
        device=stored.get("device", ""),
        site=stored.get("site", ""),
        bank_name=stored["bank"],
        sample=_read_table(stored["sample"]) if "sample" in stored else {},
        seed=stored["seed"],
        design=stored["design"],
        rules=stored["rules"],
        design_line=stored["design_line"],
        seconds_allowed=stored["seconds_allowed"],
        start=stored["start"],
        avoid=tuple(stored["avoid"]),
        withheld=tuple(stored.get("withheld", ())),
        earlier_sittings=stored["earlier_sittings"],
        times_asked=_read_table(stored["times_asked"]),
        times_passed_over=_read_table(stored["times_passed_over"]),
        difficulties=_read_table(stored["difficulties"]),
        thresholds={question: tuple(offsets) for question, offsets in thresholds.items()},
        errors=_read_table(stored["errors"]) if "errors" in stored else {},
        guessing=stored.get("guessing", 1.0),
    )


def _store_table(by_question: Mapping[Any, Any]) -> Stored:
    """Two lists, since JSON would turn the identifiers into text if they were keys."""
    return {"questions": list(by_question), "values": list(by_question.values())}


def _read_table(stored: Stored) -> dict[Any, Any]:
    return dict(zip(stored["questions"], stored["values"], strict=True))


def _store_question(question: Question) -> Stored:
    """What it takes to record and measure an answer, even if the bank changes meanwhile."""
    return {
        "id": question.id,
        "text": question.text,
        "options": question.options,
        "key": question.key,
        "difficulty": question.difficulty,
        "topic": question.topic,
        "explanation": question.explanation,
        "pretest": question.pretest,
        "slope": question.a,
        "floor": question.c,
        "guessing_difficulty": question.guess,
        "guessing_weight": question.omega,
        "scores": question.scores,
        "thresholds": question.steps,
        "rating_scale": question.scale,
        **{name: value for name, value in _store_beyond_options(question).items() if value},
    }


def _store_beyond_options(question: Question) -> Stored:
    return {
        "kind": question.kind if question.is_typed else None,
        "accepted": [[accepted.text, accepted.tolerance] for accepted in question.accepted],
        "unit": question.unit,
        "passage": _store_passage(question.passage),
        "picture": _store_picture(question.picture),
    }


def _store_passage(passage: Passage | None) -> Stored | None:
    if not passage:
        return None
    return {"name": passage.name, "text": passage.text, "picture": _store_picture(passage.picture)}


def _read_passage(stored: Stored | None) -> Passage | None:
    if not stored:
        return None
    return Passage(stored["name"], stored["text"], _read_picture(stored["picture"]))


def _store_picture(picture: Picture | None) -> Stored | None:
    return {"name": picture.name, "description": picture.description} if picture else None


def _read_picture(stored: Stored | None) -> Picture | None:
    return Picture(stored["name"], stored["description"]) if stored else None


def _read_question(stored: Stored) -> Question:
    return Question(
        id=stored["id"],
        text=stored["text"],
        options=tuple(stored["options"]),
        key=stored["key"],
        difficulty=stored["difficulty"],
        topic=stored["topic"],
        explanation=stored["explanation"],
        pretest=stored["pretest"],
        a=stored["slope"],
        c=stored["floor"],
        guess=stored["guessing_difficulty"],
        omega=stored["guessing_weight"],
        scores=tuple(stored["scores"]),
        steps=tuple(stored["thresholds"]),
        scale=stored["rating_scale"],
        kind=Kind(stored.get("kind", Kind.CHOICE)),
        accepted=tuple(Accepted(text, tolerance) for text, tolerance in stored.get("accepted", ())),
        unit=stored.get("unit", ""),
        passage=_read_passage(stored.get("passage")),
        picture=_read_picture(stored.get("picture")),
    )
