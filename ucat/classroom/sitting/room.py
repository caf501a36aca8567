"""Starting and resuming sittings: who may begin, and with which journal."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from threading import Lock

from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, code_key, labelled
from ucat.classroom.course.plan.plan import NamedTest, Plan, retakes_of
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.same_question import sample_of
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import orders, own_priors
from ucat.classroom.sitting.bank_states import BankState, BankStates
from ucat.classroom.sitting.extra_time import UncheckedNames
from ucat.classroom.sitting.live import Clock, LiveSitting
from ucat.classroom.sitting.seats import Seat, Seats
from ucat.classroom.sitting.showing import Shows, held_back, warning
from ucat.classroom.sitting.sign_in import Sitter, WrongCodes, WrongCodesOnDisk
from ucat.classroom.sitting.state import SittingState, with_own_prior
from ucat.classroom.sitting.unfinished import can_go_on, claim, file_finished
from ucat.errors import FaultyFile, UcatError, UsageError
from ucat.files import disk
from ucat.files.history.events import Entry, Opened, devices_in, name_in, opening_of
from ucat.files.history.index import Index, Past, read_index
from ucat.files.history.journal import Journal, desk
from ucat.files.seal import NeedsSupervisor
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Ended, QuestionId
from ucat.text import MAX_NAME, name_key, one_line

_SHORTEST_NUMBER = 5  # characters of a student number that stands for a name
_SHORTEST_SCRIPTED = 3  # where no stray keys pile up in a box
_HAND_OVER_WAIT = 5.0  # seconds. A server looks for orders every second

# Gets the entries of the unfinished sitting that was found, and may refuse it with a UcatError.
BeforeResuming = Callable[[Sequence[Entry]], None]


class Moved(UcatError):
    def __init__(self) -> None:
        super().__init__("Your test has moved to another device. To go on here, sign in again.")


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
    ) -> None:
        """Finds whatever would spoil a sitting, before any student sees a question.

        Questions with pictures that the front end can't show are held back. `settings` are
        usually those of `test`, and with no `test` this is the bank's open test.
        """
        self.shows = shows
        self.course, self.settings = course, settings
        self._seed, self._clock = seed, clock or Clock()
        self.test = test
        self._beginning = Lock()
        self._wrong_codes, self._seats = WrongCodes(self._clock.seconds), Seats()
        self._wrong_codes_here = WrongCodesOnDisk(course, self._clock.now)
        self.unchecked_names = UncheckedNames(settings, self._has_sat)
        self._index: Index | None = None
        settings.people.check()
        if settings.design.prior_from:
            own_priors.require_column(settings.design, self._plan().roster)
        self._take_bank(held_back(course, shows, quick=True))
        if self._cannot_begin and not self._seats_of_this_test():
            raise UsageError(self._cannot_begin)
        course.prepare_history()
        file_finished(course, self._banks)
        if self._remembers and not course.history.index.exists():
            self._earlier()  # slow once on a long history: no student should wait
        # A journal must be possible too.
        probe = course.history.folder / f"{secrets.token_hex(8)}.probe"
        disk.write(probe, [b"\n"])
        probe.unlink()

    @property
    def title(self) -> str:
        return self.test.name if self.test else self.course.title

    # Signing in

    @property
    def uses_codes(self) -> bool:
        return bool(self.settings.rules.codes and self.test and self.test.classes)

    @property
    def names(self) -> list[str]:
        """What a student picks from. Empty where they type a code, or any name."""
        return [] if self.uses_codes else list(self._listed())

    def sign_in(self, typed: str, device: str = "", *, scripted: bool = False) -> Student:
        """By a code or a name. Wrong codes slow only the `device` that they came from.

        With no `device`, that is this PC's terminal. A script can't be asked whether it meant a
        name: its first answer would be taken for the reply.
        """
        if self.uses_codes:
            return self.by_code(typed, device)
        return self.by_name(typed, scripted=scripted)

    def by_code(self, typed: str, device: str) -> Student:
        if not code_key(typed):
            raise UcatError("Type the code on your slip.")
        plan = self._plan()
        student = plan.roster.by_code(typed)
        if student and student.class_name not in self._test_in(plan).classes:
            student = None
        wrong_codes = self._wrong_codes if device else self._wrong_codes_here
        return wrong_codes.attempt(device, student)

    def by_name(self, typed: str, *, scripted: bool = False) -> Student:
        name = one_line(typed)
        if not name:
            raise UcatError("Type your name first.")
        listed = {name_key(label): student for label, student in self._listed().items()}
        if student := listed.get(name_key(name)):
            return student
        if alike := [
            label for label, s in self._listed().items() if name_key(s.name) == name_key(name)
        ]:
            raise UcatError(f"Which are you: {' or '.join(alike)}?")
        if listed or (self.test and self.test.classes):
            raise UcatError("That name isn't on the class list. Check it, or ask your supervisor.")
        if len(name) > MAX_NAME:
            raise UcatError(f"A name has at most {MAX_NAME} characters.")
        # Or a student who goes on answering after the end begins a test as "5".
        is_number = any(map(str.isdecimal, name)) and not any(map(str.isalpha, name))
        if is_number and len(name) < (_SHORTEST_SCRIPTED if scripted else _SHORTEST_NUMBER):
            raise UcatError("That isn't a name. Type your name in letters.")
        if not scripted:
            self.unchecked_names.ask_if_alike(name)
        return Student(id="", name=name)

    def _has_sat(self, name: str) -> bool:
        with self._beginning:
            return bool(self._earlier().sat_by(names=[name]).rows)

    def _listed(self) -> dict[str, Student]:
        if self.test and self.test.classes:
            plan = self._plan()
            return labelled(plan.students_of(self._test_in(plan)))
        return {name: Student(id="", name=name) for name in self.settings.people.class_list}

    def _plan(self) -> Plan:
        """As it is now: the teacher may have added a student or granted a retake meanwhile."""
        try:
            return self.course.plan()
        except FaultyFile:
            if self.test:
                raise
            return Plan()  # the open test was given its settings, and needs nothing else

    def _test_in(self, plan: Plan) -> NamedTest:
        assert self.test
        return plan.test_named(self.test.name)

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

        `who` comes from `sign_in`, or is a name that needs no check. Only a `supervised` sitting
        pauses on signs of off-test behaviour. `device` is a browser's, for `take_up`.
        """
        course = self.course
        with self._beginning:
            self._take_up_edits()
            plan = self._plan()
            sitter = Sitter.of(who, plan.roster)
            opening = replace(self._opening(sitter, plan), device=device)
            with desk(course.history), ExitStack() as on_failure:
                course.require_history_unchanged()
                student = sitter.student
                integrity.require_journals_of(course, [student.name, *student.earlier_names])
                origin: Opened | list[Entry]
                own = self._journals_of(sitter)
                if found := self._claim_unfinished(own, student.name, before_resuming):
                    journal, origin = found
                    bank = self._banks.as_it_was(origin)
                else:
                    if self._cannot_begin:
                        raise UsageError(self._cannot_begin)
                    self._require_an_attempt(sitter, own, plan)
                    journal, origin = Journal(course.history, opening.sitting), opening
                    bank = self._banks.today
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
                accommodations=Sitter.of(who, self._plan().roster).student.accommodations,
            )
            self._seats.note(live)
            live.note_return(device)
            on_failure.pop_all()
        return live

    def unfinished_of(self, name: str) -> list[Opened]:
        """How the sittings began that this name would resume."""
        with self._beginning:
            own = self._journals_of(Sitter.of(one_line(name), self._plan().roster))
        return [opening_of(entries) for journal in own if (entries := journal.read())]

    def _journals_of(self, sitter: Sitter) -> list[Journal]:
        seats = self._seats_of_this_test()
        return [journal for journal, seat in seats if sitter.sat(seat.student_id, seat.name)]

    def _seats_of_this_test(self) -> list[tuple[Journal, Seat]]:
        test = name_key(self.test.name if self.test else "")
        taken = self._seats.taken(self.course.history)
        return [(journal, seat) for journal, seat in taken if name_key(seat.test) == test]

    def _require_an_attempt(self, sitter: Sitter, own: list[Journal], plan: Plan) -> None:
        """The caller holds the desk, so two PCs can't both start the last attempt."""
        test = self._test_in(plan) if self.test else None
        if test and test.closed:
            raise UcatError("This test is closed. Ask your teacher.")
        allowed = self.settings.rules.attempts
        if allowed is None:
            return
        if test:
            allowed += retakes_of(test, sitter.student)
        # The journals were listed first: a sitting that is filed meanwhile is in one or both.
        used = {journal.path.stem for journal in own}
        used |= self._past(sitter).sittings_of(test.name if test else "")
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

    @property
    def _counts_use(self) -> bool:
        """Whether it matters how often each question has been asked."""
        design, questions = self.settings.design, self.course.bank.questions
        pretests = design.pretest and any(question.pretest for question in questions)
        return bool(pretests or design.max_exposure)

    @property
    def _remembers(self) -> bool:
        design = self.settings.design
        uses_past = design.start_from_last or design.avoid_repeats or self.settings.rules.attempts
        uses_names = design.prior_from or self.unchecked_names.names
        return bool(self._counts_use or uses_past or uses_names)

    def _earlier(self) -> Index:
        """Only the sittings that have ended since the last student began are read."""
        if not self._remembers:
            return Index()
        self._index = read_index(self.course.history, self._index)
        return self._index

    def _past(self, sitter: Sitter) -> Past:
        return self._earlier().sat_by(ids=sitter.ids, names=sitter.names)

    def _opening(self, sitter: Sitter, plan: Plan) -> Opened:
        student, earlier = sitter.student, self._earlier()
        past = earlier.sat_by(ids=sitter.ids, names=sitter.names)
        settings, bank, counts_use = self.settings, self._banks.today, self._counts_use
        design, minutes = settings.design, settings.rules.time_limit
        start = past.last_ability if design.start_from_last else None
        if start is None and design.prior_from:
            design, start = own_priors.from_the_roster(design, student, plan.roster, earlier)
        if start is not None:
            start = min(max(start, MIN_DIFFICULTY), MAX_DIFFICULTY)
        if minutes:
            # A name's extra time was carried over to its student, so the two don't add up.
            by_name = minutes + settings.people.extra_minutes(student.name)
            minutes = max(by_name, student.accommodations.minutes_for(minutes))
        return Opened(
            sitting=secrets.token_hex(8),
            date=self._clock.now().replace(microsecond=0),
            name=student.name,
            student=student.id,
            class_name=student.class_name,
            test=self.test.name if self.test else "",
            purpose=self.test.purpose if self.test else "",
            site=self.course.bank.site,
            bank_name=self.course.name,
            sample=sample_of(self.course.bank),
            seed=secrets.randbelow(10**9) if self._seed is None else self._seed,
            design=vars(design),
            rules=vars(settings.rules),
            design_line=settings_line(replace(settings, design=with_own_prior(design, start))),
            seconds_allowed=minutes * 60 if minutes else None,
            start=start,
            avoid=tuple(sorted(past.seen)) if design.avoid_repeats else (),
            earlier_sittings=earlier.sittings,
            times_asked=dict(earlier.asked) if counts_use else {},
            times_passed_over=dict(earlier.passed_over) if counts_use else {},
            difficulties=bank.difficulties,
            thresholds=bank.thresholds,
            errors=bank.errors,
            guessing=bank.bank.guessing,
        )
