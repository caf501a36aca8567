"""`ucat check`."""

from ucat.classroom.authoring.bank_summary import summarise
from ucat.cli import arguments
from ucat.cli.chosen import chosen_settings
from ucat.cli.common import print_json, say
from ucat.cli.opening import open_bank
from ucat.cli.options import DesignOptions
from ucat.records import Question
from ucat.typed import in_words


def check(given: arguments.Check, options: DesignOptions) -> None:
    course = open_bank(given.bank)
    summary = summarise(course, chosen_settings(options, course).design)
    if given.as_json:
        questions = [_as_json(question) for question in course.bank.questions]
        print_json({"questions": questions, "notes": summary.notes, "findings": summary.findings})
    else:
        say(summary.text())


def _as_json(question: Question) -> dict[str, object]:
    options = {} if question.is_typed else {"options": question.options}
    return {
        "id": question.id,
        "text": question.text,
        "kind": question.kind,
        **options,
        "key": question.key or None,
        "accepted": [in_words(accepted) for accepted in question.accepted],
        "unit": question.unit,
        "passage": question.passage.text if question.passage else None,
        "picture": bool(question.pictures),
        "draft": question.is_draft,
        "difficulty": question.difficulty,
        "topic": question.topic,
        "pretest": question.pretest,
        "retired": question.retired,
    }
