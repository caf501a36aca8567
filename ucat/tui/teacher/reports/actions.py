"""The steps by which a supervisor changes something from a report."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, checked_name
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.display.result import name_of
from ucat.classroom.reports import promotion
from ucat.classroom.reports.report import Report, advice_after_mending, make_report
from ucat.classroom.reports.scope import Scope
from ucat.classroom.reports.statistics.questions import NARROW, QuestionRow
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views.details import sitting_title
from ucat.classroom.results import corrections
from ucat.classroom.results.keys import accept_typed, mend_key
from ucat.errors import UcatError
from ucat.progress import Cancelled, Progress, part
from ucat.records import Ended, Question
from ucat.text import count, shorten
from ucat.tui.teacher.giving import give_tests
from ucat.tui.teacher.reports.view import View
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page

T = TypeVar("T")


class Session:
    """A course and its latest report. `on_change` is called after each new one."""

    def __init__(
        self, course: Course, on_change: Callable[[View], None], *, test: str, class_name: str
    ) -> None:
        self._test, self._class_name = test, class_name
        self.course, self._on_change = course, on_change
        self.view: View | None = None

    @property
    def report(self) -> Report | None:
        return self.view.report if self.view else None

    async def refresh(self, page: Page, cancellable: bool = False) -> Report:
        """After a change it can't be cancelled, or the screen would show what is no longer so."""

        def job(progress: Progress) -> Report:
            self.course.reload()
            scope = Scope(self.course.plan(), self._test, self._class_name)
            progress = progress if cancellable else _unstoppable(progress)
            report = make_report(self.course, part(progress, 0, 0.5), scope)
            report.work_out(part(progress, 0.5, 1))
            if self.report and self.report.comparison:
                with suppress(UcatError, OSError):
                    report.compare_groups(self.report.comparison.groups.path)
            return report

        return await self._update(page, "Reading the results", job)

    async def compare_groups(self, page: Page, report: Report) -> None:
        path = await page.pick_file("The file of groups", self.course.path.parent)

        def job(_: Progress) -> Report:
            report.compare_groups(path)
            return report

        await self._update(page, "Comparing", job)

    async def _update(self, page: Page, heading: str, job: Callable[[Progress], Report]) -> Report:
        self.view = view = await page.wait_for(heading, lambda progress: View(job(progress)))
        self._on_change(view)
        return view.report

    def row_of(self, question: Question) -> QuestionRow | None:
        index = self.report.bank.position.get(question.id) if self.report else None
        return self.report.questions[index] if self.report and index is not None else None

    async def _save(self, page: Page, job: Callable[[Progress], T]) -> tuple[T, Report]:
        result = await page.wait_for("Saving", job)
        return result, await self.refresh(page)

    def _writable(self) -> Course:
        if self.course.needs_new_passphrase:
            raise UcatError(
                "The original's .SEC files are only read. To change anything, first convert them: "
                "go back to the menu, and choose Encryption."
            )
        return self.course

    async def mend(self, page: Page, row: QuestionRow) -> None:
        course, question = self._writable(), row.question
        if question.is_typed:
            await self._accept_typed(page, row)
            return
        if question.scores:
            raise UcatError("This question's options carry scores. Change them in the editor.")
        keys = sorted(range(1, len(question.options) + 1), key=lambda n: n != row.suggested_key)
        marks = {question.key: "  (the key now)", row.suggested_key: "  (likely)"}
        options = [f"{n}. {shorten(question.options[n - 1], 200)}{marks.get(n, '')}" for n in keys]
        heading = f"Question {question.id}: which option is right?"
        key = keys[await page.choose(heading, options, question.text)]
        if key == question.key or not await page.confirm(
            f"Change the key from {question.key} to {key}?",
            "Past sittings are marked again, and their measures and results revised.",
            "Change it",
        ):
            return
        mended, report = await self._save(page, partial(mend_key, course, question, key))
        advice = advice_after_mending(report, self.row_of(question) or row)
        await page.tell(f"The key is now {key}", "\n".join([*mended.lines(), "", advice]).strip())

    async def _accept_typed(self, page: Page, row: QuestionRow) -> None:
        wrong = sorted((g for g in row.typed if not g.right), key=lambda group: not group.likely)
        if not wrong:
            raise UcatError("Nobody has typed a wrong answer. Change the answers in the editor.")
        labels = [
            f"{group.text}  ({count(group.times, 'time')}{', likely' if group.likely else ''})"
            for group in wrong[:_MOST_OFFERED]
        ]
        message = (
            f"{row.question.text}\n\nPast sittings are marked again, and their results revised."
        )
        heading = f"Question {row.question.id}: which answer is right too?"
        text = wrong[await page.choose(heading, labels, message)].text
        mended, _ = await self._save(page, partial(accept_typed, self.course, row.question, text))
        await page.tell(f'"{shorten(text)}" is now accepted', "\n".join(mended.lines()))

    async def promote(self, page: Page, row: QuestionRow | None = None) -> None:
        """The one question, or all that are ready."""
        if self.report is None:
            return
        course = self._writable()
        asked = [row] if row else self.report.questions
        ready = [each for each in promotion.promotable(self.report) if row in (None, each)]
        if not ready:
            due = any(each.settled for each in asked)
            await page.tell("Not ready to count", _RECALIBRATE if due else _WAIT)
            return
        names = ", ".join(str(each.question.id) for each in ready)
        message = f"They will count in tests from now on: {names}. Past measures don't change."
        if await page.confirm(f"Let {count(len(ready), 'question')} count?", message, "Yes"):
            await self._save(page, lambda _: promotion.promote(course, ready))

    async def change_sitting(self, page: Page, row: SittingRow) -> None:
        course, sitting = self._writable(), row.sitting

        async def set_left_out(left_out: bool) -> None:
            await self._save(page, partial(corrections.set_left_out, course, row, left_out))

        ways: dict[str, Callable[[], Awaitable[object]]] = {}
        unfinished = sitting.ended is Ended.UNFINISHED and not sitting.left_out
        if unfinished:
            if row.in_journal:
                ways["Resume it now"] = partial(self._resume, page, row)
            ways["Close it, with the answers it has"] = partial(self._close, page, row)
            ways["Discard it"] = partial(self._discard, page, row)
        plan = course.plan()
        if not plan.students:
            ways["Correct the name"] = partial(self._rename, page, row)
        elif plan.roster.classes and not row.in_journal:  # a name is corrected in its class
            ways["Give it to another student"] = partial(self._reassign, page, row)
        if sitting.left_out:
            ways["Put it back into the analyses"] = partial(set_left_out, left_out=False)
        elif not unfinished:
            ways["Leave it out of the analyses"] = partial(set_left_out, left_out=True)
        way = await page.choose_value(shorten(sitting_title(row), 66), ways)
        await way()

    async def _resume(self, page: Page, row: SittingRow) -> None:
        sitting = row.sitting
        test = self.course.plan().test_named(sitting.test) if sitting.test else None
        student = Student(id=sitting.student_id, name=sitting.name)
        await give_tests(page, self.course, test, resume=student)
        await self.refresh(page)

    async def _close(self, page: Page, row: SittingRow) -> None:
        design = design_of(row.sitting)
        graded = ", and gets its result from so few" if design and design.cuts else ""
        message = (
            f"{name_of(row.sitting)} is measured on {count(row.length, 'answer')}{graded}. "
            "The sitting can't be resumed afterwards."
        )
        if await page.confirm("Close this sitting?", message, "Close it"):
            await self._save(page, partial(corrections.close, self.course, row))

    async def _discard(self, page: Page, row: SittingRow) -> None:
        fate = "will be lost for good" if row.in_journal else "will be left out of the analyses"
        message = f"Its {count(len(row.sitting.answers), 'answer')} {fate}."
        if await page.confirm("Discard this sitting?", message, "Discard"):
            await self._save(page, partial(corrections.discard, self.course, row))

    async def _reassign(self, page: Page, row: SittingRow) -> None:
        scope = Scope(self.course.plan())
        classes = scope.plan.roster.classes
        students = await page.choose_value("Which class is the student in?", classes)
        names = [scope.shown_name(student) for student in students]
        student = students[await page.choose("Whose sitting is it?", names)]
        await self._save(page, partial(corrections.reassign, self.course, row, student))

    async def _rename(self, page: Page, row: SittingRow) -> None:
        field = Field("Name", row.sitting.name)
        name = await page.ask("Correct the name", [field], partial(checked_name, of="student"))
        rows = self.report.by_student[row.student] if self.report else [row]
        if len(rows) > 1:
            which = {
                "This sitting only": [row],
                f"All {len(rows):,} sittings under that name": rows,
            }
            rows = await page.choose_value("Which sittings?", which)
        replaced = await self._ask_about_class_list(page, row.sitting.name, name)

        def job(progress: Progress) -> None:
            corrections.rename(self.course, rows, name, progress)
            if replaced is not None:
                corrections.put_on_class_list(self.course, name, replaced)

        await self._save(page, job)

    async def _ask_about_class_list(self, page: Page, old: str, new: str) -> str | None:
        """The name that `new` replaces there, "" to add it, or None to leave the list alone.

        Only the supervisor knows whether `old` was a typo or is another student.
        """
        if not corrections.is_unlisted(self.course, new):
            return None
        ways: dict[str, str | None] = {}
        if not corrections.is_unlisted(self.course, old):
            ways[f"Change {old} to {new}"] = old
        ways[f"Add {new}"] = ""
        ways["Leave the list as it is"] = None
        message = f"{new} isn't on it, and so would be refused at the next test."
        return await page.choose_value("Correct the class list too?", ways, message)


_RECALIBRATE = "There are enough answers. Recalibrate from the menu first, to set the difficulty."
_MOST_OFFERED = 100
_WAIT = (
    f"A trial question needs a range of at most {NARROW} units each way, which takes 20 to 40 "
    "answers, and a key that isn't in doubt."
)


def _unstoppable(progress: Progress) -> Progress:
    def report(done: float) -> None:
        with suppress(Cancelled):
            progress(done)

    return report
