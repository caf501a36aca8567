"""Starting and resuming sittings: who may begin, and with which journal."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from threading import Lock

from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_line import settings_line
from ucat.classroom.sitting.bank_states import BankStates
from ucat.classroom.sitting.live import Clock, LiveSitting
from ucat.classroom.sitting.showing import Shows, held_back, warning
from ucat.classroom.sitting.state import SittingState, with_own_prior
from ucat.classroom.sitting.unfinished import claim, file_finished, is_own
from ucat.errors import FaultyFile, UcatError
from ucat.files import disk
from ucat.files.history.events import Entry, Opened, Renamed
from ucat.files.history.index import Index, read_index
from ucat.files.history.journal import Journal, desk, journals
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY
from ucat.text import MAX_NAME, name_key, one_line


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
    ) -> None:
        """Finds whatever would spoil a sitting, before any student sees a question.

        Questions with pictures that the front end can't show are held back.
        """
        self.shows = shows
        self.course, self.settings = course, settings
        self._seed, self._clock = seed, clock or Clock()
        self._beginning = Lock()
        self._banks = self._checked_bank()
        course.prepare_history()
        file_finished(course, self._banks)
        if self._remembers and not course.history.index.exists():
            read_index(course.history)  # slow once on a long history: no student should wait
        # A journal must be possible too.
        probe = course.history.folder / f"{secrets.token_hex(8)}.probe"
        disk.write(probe, [b"\n"])
        probe.unlink()

    def accept_name(self, typed: str) -> str:
        name = one_line(typed)
        if not name:
            raise UcatError("Type your name first.")
        if len(name) > MAX_NAME:
            raise UcatError(f"A name has at most {MAX_NAME} characters.")
        listed = {name_key(each): each for each in self.settings.people.class_list}
        if listed and name_key(name) not in listed:
            raise UcatError("That name isn't on the class list. Check it, or ask your supervisor.")
        return listed.get(name_key(name), name)

    def begin(self, name: str, *, supervised: bool = False, debug: bool = False) -> LiveSitting:
        """This student's unfinished sitting, or a new one. Any thread may call it.

        Only a `supervised` sitting pauses on signs of off-test behaviour.
        """
        course = self.course
        with self._beginning:
            self._take_up_edits()
            opening = self._opening(name)
            with desk(course.history), ExitStack() as on_failure:
                course.require_history_unchanged()
                origin: Opened | list[Entry]
                if found := self._claim_unfinished(name):
                    journal, origin = found
                    bank = self._banks.as_it_was(origin)
                else:
                    journal, origin = Journal(course.history, opening.sitting), opening
                    bank = self._banks.today
                    journal.claim()
                on_failure.callback(journal.release)
                live = LiveSitting(
                    course, journal, bank, origin, self._clock, supervised=supervised, debug=debug
                )
                if live.resumed:
                    live.note_return()
                elif self._seed is not None:
                    self._seed += 1  # or the whole class would get the same first questions
                on_failure.pop_all()
        return live

    def _claim_unfinished(self, name: str) -> tuple[Journal, list[Entry]] | None:
        """The caller holds the desk."""
        for journal in journals(self.course.history):
            seen = journal.read()
            if name_key(_name_in(seen)) != name_key(name) or not is_own(seen, self.course):
                continue
            if entries := claim(self.course, journal):
                if not self._is_finished(entries):
                    return journal, entries
                journal.release()
            elif journal.path.exists() and not self._is_finished(seen):
                raise UcatError(f"{name} is sitting this test now, in another window or PC.")
        return None

    def _is_finished(self, entries: Sequence[Entry]) -> bool:
        return SittingState.replayed(self._banks.as_it_was(entries), entries).finished

    def _take_up_edits(self) -> None:
        # A bank that someone is halfway through editing doesn't stop the class.
        with suppress(FaultyFile):
            self.course.reload()
        if self.course.bank is not self._banks.today.bank:
            self._banks = self._checked_bank()

    def _checked_bank(self) -> BankStates:
        """Once for each state of the bank, however many students sit."""
        self.course.require_questions()
        bank, design = self.course.bank, self.settings.design
        banks = BankStates(bank, held_back(self.course, self.shows))
        # The default suits any bank with a question that counts, so its start skips numpy.
        counts = any(not q.pretest and banks.today.can_ask(q.id) for q in bank.questions)
        if banks.today.held_back and not counts:
            raise UcatError(f"No question is left. {warning(self.course, self.shows)}")
        if design != named_design() or not counts:
            banks.today.check(design)
        return banks

    @property
    def _counts_use(self) -> bool:
        """Whether it matters how often each question has been asked."""
        design, questions = self.settings.design, self.course.bank.questions
        pretests = design.pretest and any(question.pretest for question in questions)
        return bool(pretests or design.max_exposure)

    @property
    def _remembers(self) -> bool:
        design = self.settings.design
        return self._counts_use or design.start_from_last or design.avoid_repeats

    def _opening(self, name: str) -> Opened:
        settings, bank, counts_use = self.settings, self._banks.today, self._counts_use
        design, minutes = settings.design, settings.rules.time_limit
        earlier = read_index(self.course.history) if self._remembers else Index()
        start = earlier.last_ability(name) if design.start_from_last else None
        if start is not None:
            start = min(max(start, MIN_DIFFICULTY), MAX_DIFFICULTY)
        if minutes:
            minutes += settings.people.extra_minutes(name)
        return Opened(
            sitting=secrets.token_hex(8),
            date=self._clock.now().replace(microsecond=0),
            name=name,
            bank_name=self.course.name,
            seed=secrets.randbelow(10**9) if self._seed is None else self._seed,
            design=vars(design),
            rules=vars(settings.rules),
            design_line=settings_line(replace(settings, design=with_own_prior(design, start))),
            seconds_allowed=minutes * 60 if minutes else None,
            start=start,
            avoid=tuple(sorted(earlier.seen_by(name))) if design.avoid_repeats else (),
            earlier_sittings=earlier.sittings,
            times_asked=earlier.asked if counts_use else {},
            times_passed_over=earlier.passed_over if counts_use else {},
            difficulties=bank.difficulties,
            thresholds=bank.thresholds,
        )


def _name_in(entries: Sequence[Entry]) -> str:
    for entry in reversed(entries):
        if isinstance(entry.event, Opened | Renamed):
            return entry.event.name
    return ""
