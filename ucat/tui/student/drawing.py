"""How each step of a sitting looks on the full screen, and which keys its footer names."""

from collections.abc import Callable, Sequence

from ucat.classroom.sitting import steps
from ucat.classroom.sitting.steps import Step
from ucat.formulas import readable
from ucat.records import Picture
from ucat.text import shorten
from ucat.tui.student.bars import KeyHint
from ucat.tui.widgets.question_pane import QuestionPane
from ucat.tui.widgets.question_view import QuestionView

GO_ON = KeyHint("Enter", "go on", action="enter")
_CONFIRM = KeyHint("Enter", "confirm", action="enter")
_HOW = "Choose with a number key, the arrow keys or the mouse, then press Enter to confirm."
_AROUND_A_ROW = 10  # cells for a review row's marker, number and arrow


def draw(step: Step, view: QuestionView, problems: Sequence[str] = ()) -> None:
    match step:
        case steps.Instructions():
            view.show(step.lead, before=[*step.paragraphs, _HOW])
        case steps.Asking():
            view.show(step.question.text, step.question.options, before=[step.debug])
        case steps.Feedback():
            options = list(step.question.options)
            said = list(step.paragraphs)
            if step.typed:
                said.insert(0, f"You typed {step.typed}")
            else:
                options[step.chosen - 1] += "   ← your answer"
            view.show(step.question.text, options, after=said, chosen=step.best - 1, fixed=True)
        case steps.Review():
            _draw_review(step, view)
        case steps.Changing():
            view.show(step.question.text, step.question.options, chosen=step.chosen - 1)
        case steps.Notice() | steps.Waiting():
            view.show(step.lead, before=[step.text])
        case steps.Finished():
            view.show(step.lead, before=[*problems, *step.paragraphs])


def frame(step: Step | None, pane: QuestionPane, read_picture: Callable[[Picture], bytes]) -> None:
    """What goes round the page that `draw` has shown."""
    match step:
        case steps.Asking() if step.question.is_typed:
            pane.frame(step.question, read_picture, typed="")
        case steps.Changing() if step.question.is_typed:
            pane.frame(step.question, read_picture, typed=step.typed)
        case steps.Asking() | steps.Changing() | steps.Feedback():
            pane.frame(step.question, read_picture)
        case _:
            pane.frame(None, read_picture)


def keys_of(step: Step, afterwards: str) -> list[KeyHint]:
    """`afterwards` says what Enter does at the finish."""
    match step:
        case steps.Instructions() | steps.Feedback() | steps.Notice():
            return [GO_ON]
        case steps.Asking():
            return [*_choose(step.question), _CONFIRM]
        case steps.Review():
            return [KeyHint("↑↓", "choose"), _CONFIRM]
        case steps.Changing():
            return [*_choose(step.question), _CONFIRM, KeyHint("Esc", "back", action="escape")]
        case steps.Waiting():
            return []
        case steps.Finished():
            return [KeyHint("Enter", afterwards, action="enter")]


def _choose(question: steps.ShownQuestion) -> list[KeyHint]:
    if question.is_typed:
        return []
    # A passage or a picture brings keys of its own, which need the room.
    arrows = "" if question.passage or question.picture else " or ↑↓"
    return [KeyHint(f"1–{len(question.options)}{arrows}", "choose")]


def _draw_review(step: steps.Review, view: QuestionView) -> None:
    """Each answer stands at the index of its number, under the row that finishes."""
    width = view.text_width - _AROUND_A_ROW
    rows = ["Finish the test"]
    for number, row in enumerate(step.rows, 1):
        chosen = shorten(readable(row.chosen), width // 3)
        question = shorten(readable(row.question), width - len(chosen))
        rows.append(f"{number}. {question} → {chosen}")
    hint = "Open an answer to change it, or finish."
    view.show("Your answers", rows, before=[hint], numbered=False)
    if step.last_opened is not None:
        view.choose(step.last_opened)
