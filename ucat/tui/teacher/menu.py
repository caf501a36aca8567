"""The supervisor's menu: the whole job, with no command to type."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.protection.encryption import readable_twins
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import FaultyFile, UcatError
from ucat.text import count
from ucat.tui.teacher import resolving, screens
from ucat.tui.teacher.passphrases import convert_original
from ucat.tui.widgets.choices import Choice, ChoicesPage, Groups, SubMenu


class MenuScreen(ChoicesPage):
    NUMBERED = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Another bank"),
        Binding("ctrl+t", "app.switch_theme", "Light or dark"),
        Binding("ctrl+q", "app.quit", "Quit"),
    ]

    def __init__(
        self,
        course: Course,
        settings: Settings | None = None,
        seed: int | None = None,
        debug: bool = False,
        edit_first: bool = False,
        test: NamedTest | None = None,
    ) -> None:
        """`settings` and `test` come from the command line. Give tests then asks nothing."""
        super().__init__(course.title)
        self.course = course
        self._given, self._given_test = settings, test
        self._seed = seed
        self._debugging = debug
        self._edit_first = edit_first

    def on_mount(self) -> None:
        if self._edit_first:
            self.carry_out(self._edit)

    def lead(self) -> str:
        course = self.course
        size = count(sum(not question.retired for question in course.bank.questions), "question")
        parts = [course.path.name, size, "encrypted" if course.encrypted else "not encrypted"]
        if twins := readable_twins(course):
            parts[-1] += f", but {twins[0].name} is readable"
        if self._given_test:
            parts.append(self._given_test.name)
        if self._given:
            parts.append(f"test: {settings_line(self._given)}")
        return " · ".join(parts)

    def first_choice(self) -> str:
        return "Give tests" if self.course.bank.questions else "Questions"

    def groups(self) -> Groups:
        return [
            [
                Choice(
                    "Questions",
                    "Write, import and check this bank's questions.",
                    partial(self._open, "Questions", self._about_questions),
                ),
                Choice(
                    "Classes",
                    "Your students, from a pasted list or a sheet, with their codes and any "
                    "extra time.",
                    self._open_classes,
                ),
                Choice(
                    "Tests",
                    "Set a test for a class, change its rules, and watch the room.",
                    self._tests,
                ),
                Choice(
                    "Give tests",
                    "On this PC, locked, student after student. Or to the whole class at once, on "
                    "their own Chromebooks, tablets or phones.",
                    self._give,
                ),
                Choice(
                    "Results",
                    "Who is missing, who needs help and what to reteach. From there, E writes "
                    "the gradebook and the parents' pages.",
                    self._report,
                ),
            ],
            [
                Choice(
                    "More",
                    "Exports, results from paper or another PC, better difficulties from the "
                    "answers, and encryption.",
                    partial(self._open, "More", self._more),
                )
            ],
        ]

    def _about_questions(self) -> Groups:
        keying = []
        if any(q.is_draft and q.options and not q.retired for q in self.course.bank):
            about = "These came in with no key, and aren't asked until they have one."
            keying.append(Choice("Give drafts their keys", about, self._key_drafts))
        return [
            [
                Choice("Edit questions", "Search, add, change, preview and retire.", self._edit),
                *keying,
                Choice(
                    "Paste questions",
                    "Add questions copied from a document, a website or a chatbot.",
                    self._paste,
                ),
                Choice(
                    "Import questions",
                    "Add questions from Word, a spreadsheet or another tool.",
                    self._import,
                ),
                Choice(
                    "Export questions",
                    "Write the bank out to edit it in a spreadsheet, or for Moodle.",
                    self._export_questions,
                ),
                Choice(
                    "Check the bank",
                    "The spread of difficulties, and where questions are lacking.",
                    self._check,
                ),
            ]
        ]

    def _more(self) -> Groups:
        return [
            [
                Choice(
                    "Export results",
                    "A gradebook, pages for parents, marks for Moodle or Canvas, and more.",
                    self._export,
                ),
                Choice(
                    "Recalibrate",
                    "Replace guessed difficulties with what the answers show. You see the "
                    "changes first, and can undo them.",
                    self._recalibrate,
                ),
                Choice(
                    "Import results",
                    "Take in a test that was sat on paper, or in Forms, Moodle, Canvas, ZipGrade "
                    "or Kahoot. You see how it is read first.",
                    self._paper,
                ),
                Choice(
                    "Merge results from another PC",
                    "Add the results from another PC or a site. Nothing is added twice.\n\n"
                    f"This PC's are in {self.course.history.path}",
                    self._merge,
                ),
                Choice(
                    "Split among sites",
                    "Give each school or centre only a part of the bank. The parts overlap, so "
                    "their results merge back onto one scale.",
                    self._split,
                ),
            ],
            [
                Choice(
                    "Try it on simulated students",
                    "How many questions will the test take, and is the bank good enough?",
                    self._simulate,
                ),
            ],
            [
                Choice(
                    "Encryption",
                    "Hide the answer key and the results behind a passphrase, change it, or "
                    "write a readable copy.",
                    self._encryption,
                ),
                Choice(
                    "Housekeeping",
                    "Back up or restore everything, erase a student, or start a new year.",
                    self._housekeeping,
                ),
            ],
        ]

    async def _open(self, heading: str, groups: Callable[[], Groups]) -> None:
        await self.show(SubMenu(f"{self.course.title} · {heading}", self.lead, groups))

    async def _ready(self, writing: bool = True) -> Course:
        """The course as it is on the disk now."""
        if writing and self.course.needs_new_passphrase:
            self.course = await convert_original(self, self.course)
        await self.wait_for("Reading the bank", lambda _: self.course.reload())
        await resolving.resolve(self, self.course)
        return self.course

    async def _open_classes(self) -> None:
        await self.show(screens.ClassesScreen(await self._ready()))

    async def _tests(self) -> None:
        course = await self._ready()
        try:
            course.plan()
        except FaultyFile:
            await self._settings()  # which shows the faults, and offers a way on
        else:
            await self.show(screens.TestsScreen(course, self._give_test, self._settings))

    async def _give(self) -> None:
        course, test = await self._ready(), self._given_test
        if test:
            test = course.plan().test_named(test.name)
        elif not self._given and (tests := [t for t in course.plan().tests if not t.closed]):
            named = {f"{t.name} · {', '.join(t.classes) or 'anyone'}": t for t in reversed(tests)}
            ways = named | {"The open test, for anyone who types a name": None}
            test = await self.choose_value("Which test?", ways)
        on_devices = False
        if course.bank.questions and not (self._given or self._given_test):
            places = {"On this PC": False, "On the class's own devices": True}
            on_devices = await self.choose_value("Where?", places)
        await self._give_test(test, on_devices)

    async def _give_test(self, test: NamedTest | None, on_devices: bool) -> None:
        course = await self._ready()
        if not course.bank.questions:
            raise UcatError("This bank has no questions yet. Add some under Questions.")
        is_given = (test and test.name) == (self._given_test and self._given_test.name)
        settings = self._given if is_given else None
        if on_devices:
            await screens.serve_tests(self, course, test, settings=settings, seed=self._seed)
        else:
            await screens.give_tests(
                self, course, test, settings=settings, seed=self._seed, debug=self._debugging
            )

    async def _report(self) -> None:
        await screens.show_results(self, await self._ready(writing=False))

    async def _recalibrate(self) -> None:
        await self.show(screens.RecalibrateScreen(await self._ready()))

    async def _export(self) -> None:
        await screens.choose_and_export(self, await self._ready(writing=False))

    async def _edit(self) -> None:
        await self.show(screens.EditorScreen(await self._ready()))

    async def _paste(self) -> None:
        await screens.paste_questions(self, await self._ready())

    async def _key_drafts(self) -> None:
        await screens.key_drafts(self, await self._ready())

    async def _import(self) -> None:
        await screens.import_questions(self, await self._ready())

    async def _export_questions(self) -> None:
        await screens.export_bank(self, await self._ready(writing=False))

    async def _paper(self) -> None:
        await screens.import_answers(self, await self._ready())

    async def _check(self) -> None:
        course = await self._ready(writing=False)
        design = (self._given or course.settings()).design
        await screens.check_bank(self, course, design)

    async def _settings(self) -> None:
        given = None if self._given_test else self._given
        if await screens.edit_settings(self, await self._ready(), given) and given:
            self._given = None

    async def _simulate(self) -> None:
        await self.show(screens.SimulateScreen(await self._ready(writing=False)))

    async def _encryption(self) -> None:
        self.course = await screens.manage_encryption(self, await self._ready(writing=False))

    async def _housekeeping(self) -> None:
        self.course = await screens.housekeeping(self, await self._ready())

    async def _split(self) -> None:
        await screens.split_bank(self, await self._ready())

    async def _merge(self) -> None:
        await screens.merge_results(self, await self._ready())
