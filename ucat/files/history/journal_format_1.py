"""The migration of journal format 1, which release 1.0.0 wrote, to format 2.

It turns one stored object into another, and knows none of the program's classes.
"""

from typing import Any

Stored = dict[str, Any]

# Format 1's design held the test's rules and the people too.
_RULES = ("practice", "feedback", "review", "time_limit", "pause_off_test", "bands")
_PEOPLE = ("class_list", "extra_time")  # dropped: the student's own limit is stored beside them
_QUESTION_NAMES = {
    "a": "slope",
    "c": "floor",
    "guess": "guessing_difficulty",
    "omega": "guessing_weight",
    "steps": "thresholds",
    "scale": "rating_scale",
}


def migrate(old: Stored) -> Stored:
    new = {"event": old["event"], **_event(old), "used": old.get("used", 0.0)}
    match old["next"]:
        case [question, role]:
            new["next"] = {"question": question, "role": role}
        case ended:
            new["ended"] = ended
    return new


def _event(old: Stored) -> Stored:
    """An event's kind was whichever name it had."""
    match old:
        case {"sitting": _}:
            return _opening(old)
        case {"choice": choice, "question": question, "role": role, "seconds": seconds}:
            renamed = {_QUESTION_NAMES.get(name, name): value for name, value in question.items()}
            return {
                "kind": "answered",
                "question": renamed,
                "role": role,
                "choice": choice,
                "seconds": seconds,
            }
        case {"change": question, "to": choice}:
            return {"kind": "changed", "question": question, "choice": choice}
        case {"reviewed": _}:
            return {"kind": "review ended"}
        case {"cleared": answers}:
            return {"kind": "cleared", "answers": answers}
        case {"name": name}:
            return {"kind": "renamed", "name": name}
        case {"stop": reason}:
            return {"kind": "stopped", "reason": reason}
        case {"filing": _}:
            return {"kind": "filing"}
    return {"kind": "time noted"}


def _opening(old: Stored) -> Stored:
    settings = old["design"]
    return {
        "kind": "opened",
        "sitting": old["sitting"],
        "date": old["date"],
        "name": old["name"],
        "bank": old["bank"],
        "seed": old["seed"],
        "design": {key: value for key, value in settings.items() if key not in _RULES + _PEOPLE},
        "rules": {key: settings[key] for key in _RULES},
        "design_line": old["summary"],
        "seconds_allowed": old["limit"],
        "start": old["start"],
        "avoid": old["avoid"],
        "earlier_sittings": old["sittings"],
        "times_asked": _table(old["asked"]),
        "times_passed_over": _table(old["passed_over"]),
        "difficulties": {"questions": old["ids"], "values": old["difficulties"]},
        "thresholds": _table(old["steps"]),
    }


def _table(pairs: list[list[Any]]) -> Stored:
    return {
        "questions": [question for question, _ in pairs],
        "values": [value for _, value in pairs],
    }
