"""`ucat check`."""

from ucat.cli.common import BankArgument, JsonOption, open_bank, print_json, say
from ucat.cli.options import DesignOptions, with_design_options


@with_design_options(only=("design", "se", "max_length"))
def check(bank: BankArgument, as_json: JsonOption = False, *, options: DesignOptions) -> None:
    """List every fault in a question file, or describe a sound one."""
    from ucat.classroom.authoring.bank_summary import summarise

    course = open_bank(bank)
    summary = summarise(course, options.design_for(course))
    if not as_json:
        say(summary.text())
        return
    shown = ("id", "text", "options", "key", "difficulty", "topic", "pretest", "retired")
    questions = [{name: getattr(q, name) for name in shown} for q in course.bank.questions]
    print_json({"questions": questions, "notes": summary.notes, "findings": summary.findings})
