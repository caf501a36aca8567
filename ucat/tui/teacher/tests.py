"""Named tests: making one in three choices, and all that is done with it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.plan import NamedTest, Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.simulation.lengths import length_in_words
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.watch import Watch
from ucat.errors import UcatError, UsageError, explain
from ucat.progress import Cancelled, Progress
from ucat.text import count
from ucat.tui.teacher import screens
from ucat.tui.teacher.classes import class_from_file, class_from_paste, print_slips
from ucat.tui.widgets.choices import Choice, ChoicesPage, Groups
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page

Give = Callable[[NamedTest, bool], Awaitable[None]]  # with whether it goes to their own devices


class TestsScreen(ChoicesPage):
    NUMBERED = True

    def __init__(
        self, course: Course, give: Give, edit_open: Callable[[], Awaitable[None]]
    ) -> None:
        """The menu gives a test, and keeps the open test's settings."""
        super().__init__(f"{course.title} · Tests")
        self._course, self._give, self._edit_open = course, give, edit_open
        self._tests = course.plan().tests

    def lead(self) -> str:
        return "Each test has its own class, rules and results. Several can be open at once."

    def groups(self) -> Groups:
        return [
            [Choice("New test", "Three choices: its name, its class and its purpose.", self._new)],
            [
                Choice(
                    f"{test.name} (closed)" if test.closed else test.name,
                    "\n".join(_about(test)),
                    partial(self._open, test),
                )
                for test in reversed(self._tests)
            ],
            [
                Choice(
                    "Rules of the open test",
                    "Anyone can sit the open test by typing a name, with no class or code.",
                    self._edit_open,
                ),
                Choice("Watch the open test", "Who is sitting it today.", self._watch_open),
            ],
        ]

    async def _new(self) -> None:
        course = self._course
        if not any(question.in_use for question in course.bank.questions):
            raise UcatError("This bank has no questions yet. Add some under Questions.")
        name, chosen = "", None
        while chosen is None:
            field = Field("Its name, such as Fractions week 3", name)
            name = await self.ask("New test", [field], partial(purposes.unused_name, course.plan()))
            with suppress(Cancelled):  # back to the name
                chosen = await _choose_classes_and_purpose(self, course)
        classes, purpose, settings = chosen
        await self._open(purposes.add_test(course, name, purpose, classes, settings))

    async def _open(self, test: NamedTest) -> None:
        await self.show(OneTestScreen(self._course, test, self._give))
        self._tests = self._course.plan().tests

    async def _watch_open(self) -> None:
        await self.show(screens.RoomScreen(self._course))


def _offers(course: Course, _: Progress) -> dict[str, tuple[Purpose, Settings]]:
    """The purposes that this bank can serve."""
    offers, whole = {}, BankState(course.bank)
    for purpose, words in purposes.WORDS.items():
        settings = purposes.settings_for(purpose, course.bank)
        with suppress(UsageError):
            length = length_in_words(course, settings, NamedTest(name="", purpose=purpose), whole)
            offers[f"{words.label}: {length}\n  {words.summary}"] = purpose, settings
    if not offers:
        raise UcatError("This bank has no question that counts. Choose Check the bank.")
    return offers


async def _choose_classes_and_purpose(
    page: Page, course: Course
) -> tuple[list[str], Purpose, Settings]:
    while True:
        classes = await _choose_classes(page, course)
        with suppress(Cancelled):  # back to the classes
            offers = await page.wait_for("Trying each kind on this bank", partial(_offers, course))
            purpose, settings = await page.choose_value("What is it for?", offers)
            return classes, purpose, settings


async def _choose_classes(page: Page, course: Course) -> list[str]:
    names = list(course.plan().roster.classes)
    known = [(name, [name]) for name in names]
    if len(names) > 1:
        known.append(("All of these classes", names))
    adding = {"A new class, from a file": class_from_file, "A new class, pasted": class_from_paste}
    labels = [*(label for label, _ in known), *adding, "Anyone who types a name"]
    while True:
        chosen = await page.choose("Who takes it?", labels)
        if chosen < len(known):
            return known[chosen][1]
        add = adding.get(labels[chosen])
        with suppress(Cancelled):  # back to this list
            return [await add(page, course)] if add else []


def _about(test: NamedTest) -> list[str]:
    rules = test.settings.rules
    parts = [f"{purposes.WORDS[test.purpose].label} for {', '.join(test.classes) or 'anyone'}"]
    if test.made:
        parts.append(f"made {test.made.day} {test.made:%b %Y}")
    if rules.attempts:
        parts.append(count(rules.attempts, "attempt"))
    if rules.time_limit:
        parts.append(f"{rules.time_limit:g} minutes")
    return parts


class OneTestScreen(ChoicesPage):
    NUMBERED = True

    def __init__(self, course: Course, test: NamedTest, give: Give) -> None:
        super().__init__(test.name)
        self._course, self._test, self._give = course, test, give
        self._length = self._news = ""

    def on_mount(self) -> None:
        self.run_worker(self._measure, thread=True)

    def _measure(self) -> None:
        try:
            self._length = length_in_words(self._course, self._test.settings, self._test)
        except (UcatError, OSError) as error:
            self._news = explain(error)
        self.call_later(self.update)

    def lead(self) -> str:
        first, *rest = _about(self._test)
        parts = [first, self._length, *rest[1:], "closed" if self._test.closed else ""]
        return " · ".join(filter(None, parts)) + (f"\n{self._news}" if self._news else "")

    def groups(self) -> Groups:
        test = self._test
        signing_in = "the code on their slip" if test.uses_codes else "their name"
        daily = [
            Choice("Give it on this PC", f"Students sign in with {signing_in}.", self._give_it),
            Choice(
                "Print the code slips",
                "A slip for each student. Their code stays the same from test to test.",
                self._slips,
            ),
            Choice(
                "Give it on their own devices",
                "Everyone at once, in a browser, with nothing to install. They sign in with "
                + (
                    "the code on their slip." if test.classes else "their name and the room's code."
                ),
                partial(self._give_it, on_devices=True),
            ),
            Choice(
                "Watch the room",
                "Who hasn't started, who is working and who is done. Pause, add time, end a "
                "sitting, or allow a retake.",
                self._watch,
            ),
            Choice("Rules", "Length, pass mark, time, attempts and more.", self._rules),
        ]
        if not test.classes:
            del daily[1]
        closing = "Nobody can start a closed test. Whoever has started may finish."
        return [
            daily,
            [
                Choice("Open it again" if test.closed else "Close it", closing, self._close),
                Choice("Add or drop a class", "Choose which classes take it.", self._choose_who),
                Choice("Delete it", "Only while nobody has sat it.", self._delete),
            ],
        ]

    async def _give_it(self, on_devices: bool = False) -> None:
        await self._give(self._course.plan().test_named(self._test.name), on_devices)

    async def _slips(self) -> None:
        self._news = await print_slips(self, self._course, self._test.classes)

    async def _watch(self) -> None:
        await self.show(screens.RoomScreen(self._course, self._test.name))

    async def _rules(self) -> None:
        name = self._test.name
        await screens.edit_settings(self, self._course, None, self._course.plan().test_named(name))
        self._test, self._length, self._news = self._course.plan().test_named(name), "", ""
        self.run_worker(self._measure, thread=True)

    async def _close(self) -> None:
        self._test = purposes.change_test(
            self._course, self._test.name, closed=not self._test.closed
        )

    async def _choose_who(self) -> None:
        now = self._test.classes
        ways = {
            f"Add {name}": (*now, name)
            for name in self._course.plan().roster.classes
            if name not in now
        }
        if len(now) > 1:  # with none, anyone could sit it
            ways |= {f"Drop {name}": tuple(each for each in now if each != name) for name in now}
        if not ways:
            raise UcatError("There is no other class. Add one under Classes.")
        classes = await self.choose_value("Who takes it?", ways)
        self._test = purposes.change_test(self._course, self._test.name, classes=classes)

    async def _delete(self) -> None:
        watch = Watch(self._course, self._test.name)
        if any(place.attempts for place in await self.wait_for("Looking", lambda _: watch.look())):
            raise UcatError(
                "Students have sat this test, so it stays with their results. Close it."
            )
        if await self.confirm(f"Delete {self._test.name}?", "", "Delete"):
            purposes.delete_test(self._course, self._test)
            self.dismiss()
