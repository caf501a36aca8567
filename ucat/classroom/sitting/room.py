"""Starting and resuming sittings: who may begin, and with which journal."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from threading import Lock

from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.plan import NamedTest, Plan, retakes_of
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import orders, own_priors
from ucat.classroom.sitting.bank_states import BankState, BankStates
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.entrance import Entrance
from ucat.classroom.sitting.extra_time import UncheckedNames
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.openings import Openings
from ucat.classroom.sitting.seats import Seats, Taken
from ucat.classroom.sitting.sharing import Part
from ucat.classroom.sitting.showing import Shows, held_back, warning
from ucat.classroom.sitting.sign_in import Sitter
from ucat.classroom.sitting.state import SittingState
from ucat.classroom.sitting.unfinished import can_go_on, claim, file_finished
from ucat.errors import FaultyFile, UcatError, UsageError
from ucat.files import disk
from ucat.files.history.events import Entry, Opened, devices_in, name_in, opening_of
from ucat.files.history.journal import Journal, desk
from ucat.files.seal import NeedsSupervisor
from ucat.records import Ended, QuestionId
from ucat.text import name_key, one_line

_HAND_OVER_WAIT = 5.0  # seconds. A server looks for orders every second

# Gets the entries of the unfinished sitting that was found, and may refuse it with a UcatError.
BeforeResuming = Callable[[Sequence[Entry]], None]


class Moved(UcatError):
    def __init__(self) -> None:
        super().__init__("Your test has moved to another device. To go on here, sign in again.")


@dataclass(frozen=True)
class RoomWarning:
    title: str
    text: str


class Room:
    """Gives one test of one course to any number of students, in turn or at once."""

    def __init__(
        self,
        course: Course,
        settings: Settings,
        seed: int | None = None,
        clock: Clock | None = None,
        *,
        shows: Shows = Shows.TEXT,
        test: NamedTest | None = None,
        prepare_later: bool = False,
    ) -> None:
        """Calls `prepare`, unless that is left for while the first student types their name.

        Questions with pictures that the front end can't show are held back. `settings` are
        usually those of `test`, and with no `test` this is the bank's open test.
        """
        self.shows = shows
        self.course, self.settings = course, settings
        self._seed, self._clock = seed, clock or Clock()
        self.test = test
        self._beginning = Lock()
        self._seats = Seats()
        self._openings = Openings(course, settings, test, self._clock)
        self._unchecked_names = UncheckedNames(settings, self._has_sat)
        self.entrance = Entrance(course, settings, test, self._clock, self._unchecked_names)
        settings.people.check()
        if settings.design.prior_from:
            own_priors.require_column(settings.design, self.entrance.plan().roster)
        self.is_prepared = False
        if not prepare_later:
            self.prepare()

    def prepare(self) -> None:
        """Finds whatever would spoil a sitting. Nobody begins before this has passed."""
        course = self.course
        with self._beginning:
            if self.is_prepared:
                return
            self._take_bank(held_back(course, self.shows, quick=True))
            if self._cannot_begin and not self._of_this_test(self._taken()):
                raise UsageError(self._cannot_begin)
            course.prepare_history()
            file_finished(course, self._banks)
            self._openings.prepare(self.entrance.plan())
            # A journal must be possible too.
            probe = course.history.folder / f"{secrets.token_hex(8)}.probe"
            disk.write(probe, [b"\n"])
            probe.unlink()
            self.is_prepared = True

    def warm_up(self) -> None:
        """Call while nobody waits, so that the first student begins at once."""
        with self._beginning:
            self._banks.today.warm_up()

    @property
    def title(self) -> str:
        return self.test.name if self.test else self.course.title

    def warnings(self, *, quick: bool = False) -> list[RoomWarning]:
        """For the teacher, before the test. A `quick` look doesn't open the file of pictures."""
        with self._beginning:
            plan, today, taken = self.entrance.plan(), self._banks.today, self._taken()
            too_few = self._openings.warning(plan, today, taken)
            withheld = self._openings.part(plan, today, taken).withheld
        held = warning(self.course, self.shows, quick=quick, unasked=withheld)
        found = [
            RoomWarning("No students", self.entrance.warning()),
            RoomWarning("Too few questions", too_few),
            RoomWarning("Some questions are held back", held),
            RoomWarning("Extra time", self._unchecked_names.warning()),
        ]
        return [each for each in found if each.text]

    def _has_sat(self, name: str) -> bool:
        with self._beginning:
            return self._openings.has_sat(name)

    # Beginning

    def begin(
        self,
        who: Student | str,
        *,
        supervised: bool = False,
        debug: bool = False,
        device: str = "",
        before_resuming: BeforeResuming = lambda _: None,
    ) -> LiveSitting:
        """This student's unfinished sitting of this test, or a new one. Any thread may call it.

        `who` has signed in, or is a name that needs no check. Only a `supervised` sitting
        pauses on signs of off-test behaviour. `device` is a browser's, for `take_up`.
        """
        self.prepare()
        course = self.course
        with self._beginning:
            self._take_up_edits()
            plan = self.entrance.plan()
            sitter = Sitter.of(who, plan.roster)
            with desk(course.history), ExitStack() as on_failure:
                course.require_history_unchanged()
                student = sitter.student
                integrity.require_journals_of(course, [student.name, *student.earlier_names])
                origin: Opened | list[Entry]
                today, taken = self._banks.today, self._taken()
                own = self._journals_of(sitter, taken)
                part = self._openings.part(plan, today, taken)
                if debug:  # it is the teacher who is trying the questions
                    part = Part(design=self.settings.design)
                if found := self._claim_unfinished(own, student.name, before_resuming):
                    journal, origin = found
                    bank = self._banks.as_it_was(origin)
                    if self.settings.rules.shows_keys or (self.test and self.test.counts):
                        # Practice, or a test that counts, may have been set during the break.
                        bank = bank.withholding(part.withheld)
                else:
                    if self._cannot_begin:
                        raise UsageError(self._cannot_begin)
                    if part.withheld and not any(map(today.can_ask, part.askable)):
                        raise UcatError(f"No question is left. {warning(course, self.shows)}")
                    self._require_an_attempt(sitter, own, plan)
                    opening = self._openings.for_sitter(sitter, plan, today, part, self._seed)
                    origin = replace(opening, device=device)
                    journal = Journal(course.history, opening.sitting)
                    bank = today.withholding(part.withheld)
                    journal.claim()
                on_failure.callback(journal.release)
                live = LiveSitting(
                    course,
                    journal,
                    bank,
                    origin,
                    self._clock,
                    supervised=supervised,
                    debug=debug,
                    accommodations=sitter.student.accommodations,
                )
                self._seats.note(live)
                if live.resumed:
                    live.note_return(device)
                elif self._seed is not None:
                    self._seed += 1  # or the whole class would get the same first questions
                on_failure.pop_all()
        return live

    def take_up(self, sitting: str, device: str) -> LiveSitting | None:
        """For the browser that last had this sitting, with no signing in. None if it never had it.

        Raises Moved if the student has since signed in elsewhere.
        """
        course, journal = self.course, Journal(self.course.history, sitting)
        if not journal.path.exists():
            return None
        with self._beginning, desk(course.history), ExitStack() as on_failure:
            seen = journal.read()
            if device not in devices_in(seen):
                return None
            if device != devices_in(seen)[-1]:
                raise Moved
            self._take_up_edits()
            course.require_history_unchanged()
            found = self._claim_unfinished([journal], name_in(seen), lambda _: None)
            if not found:
                return None
            on_failure.callback(journal.release)
            entries = found[1]
            who = Student(id=opening_of(entries).student, name=name_in(entries))
            live = LiveSitting(
                course,
                journal,
                self._banks.as_it_was(entries),
                entries,
                self._clock,
                supervised=True,
                accommodations=Sitter.of(who, self.entrance.plan().roster).student.accommodations,
            )
            self._seats.note(live)
            live.note_return(device)
            on_failure.pop_all()
        return live

    def unfinished_of(self, name: str) -> list[Opened]:
        """How the sittings began that this name would resume."""
        with self._beginning:
            sitter = Sitter.of(one_line(name), self.entrance.plan().roster)
            own = self._journals_of(sitter, self._taken())
        return [opening_of(entries) for journal in own if (entries := journal.read())]

    def _taken(self) -> Taken:
        return self._seats.taken(self.course.history)

    def _journals_of(self, sitter: Sitter, taken: Taken) -> list[Journal]:
        seats = self._of_this_test(taken)
        return [journal for journal, seat in seats if sitter.sat(seat.student_id, seat.name)]

    def _of_this_test(self, taken: Taken) -> Taken:
        test = name_key(self.test.name if self.test else "")
        return [(journal, seat) for journal, seat in taken if name_key(seat.test) == test]

    def _require_an_attempt(self, sitter: Sitter, own: list[Journal], plan: Plan) -> None:
        """The caller holds the desk, so two PCs can't both start the last attempt."""
        test = plan.test_named(self.test.name) if self.test else None
        if test and test.closed:
            raise UcatError("This test is closed. Ask your teacher.")
        allowed = self.settings.rules.attempts
        if allowed is None:
            return
        if test:
            allowed += retakes_of(test, sitter.student)
        # The journals were listed first: a sitting that is filed meanwhile is in one or both.
        used = {journal.path.stem for journal in own} | self._openings.attempts(sitter)
        if len(used) >= allowed:
            raise UcatError(
                f"{sitter.student.name} has already taken this test. "
                "Only the teacher can allow another attempt."
            )

    def _claim_unfinished(
        self, own: list[Journal], name: str, before_resuming: BeforeResuming
    ) -> tuple[Journal, list[Entry]] | None:
        """The caller holds the desk."""
        for journal in own:
            seen = journal.read()
            if finding := integrity.journal_finding(journal, name):
                raise NeedsSupervisor(str(finding))
            if not can_go_on(seen, self.course):
                continue
            if isinstance(seen[-1].next, Ended) and self._is_finished(seen):
                continue
            before_resuming(seen)
            if entries := claim(self.course, journal) or self._handed_over(journal, seen):
                if not self._is_finished(entries):
                    return journal, entries
                journal.release()
            elif journal.path.exists() and not self._is_finished(seen):
                raise UcatError(f"{name} is sitting this test now, in another window or PC.")
        return None

    def _handed_over(self, journal: Journal, seen: Sequence[Entry]) -> list[Entry]:
        """A server can't tell that a tablet has died, so it is asked to let go."""
        if not devices_in(seen)[-1]:
            return []
        orders.ask_to_hand_over(self.course.history, journal.sitting)
        give_up = time.monotonic() + _HAND_OVER_WAIT
        while time.monotonic() < give_up and journal.path.exists():
            if entries := claim(self.course, journal):
                return entries
            time.sleep(0.05)
        return []

    def _is_finished(self, entries: Sequence[Entry]) -> bool:
        return SittingState.replayed(self._banks.as_it_was(entries), entries).finished

    def _take_up_edits(self) -> None:
        # A bank that someone is halfway through editing doesn't stop the class.
        with suppress(FaultyFile):
            self.course.reload()
        held, today = held_back(self.course, self.shows), self._banks.today
        if self.course.bank is not today.bank or held != today.held_back:
            self._take_bank(held)

    def _take_bank(self, held: frozenset[QuestionId]) -> None:
        """Check it: once for each state of the bank, however many students sit."""
        self.course.require_questions()
        bank, design = self.course.bank, self.settings.design
        banks = BankStates(bank, held)
        # The default suits any bank with a question that counts, so its start skips numpy.
        counts = any(not q.pretest and banks.today.can_ask(q.id) for q in bank.questions)
        if banks.today.held_back and not counts:
            raise UcatError(f"No question is left. {warning(self.course, self.shows)}")
        cannot_begin = ""
        if design != named_design() or not counts:
            try:
                banks.today.check(design)
            except UsageError as refusal:
                if not held:
                    raise
                # What was begun where pictures show may go on here, with the questions left.
                BankState(bank).check(design)
                cannot_begin = f"{warning(self.course, self.shows)}\n{refusal}"
        self._banks: BankStates = banks
        self._cannot_begin: str = cannot_begin
