"""Starting and resuming sittings: who may begin, and with which journal."""

import secrets
from contextlib import suppress
from dataclasses import replace

from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_line import settings_line
from ucat.classroom.sitting.live import Clock, LiveSitting
from ucat.classroom.sitting.state import SittingState, snapshot
from ucat.errors import FaultyFile, UcatError
from ucat.files import disk
from ucat.files.history.index import Index, read_index
from ucat.files.history.journal import Event, Journal, desk, journals
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY
from ucat.text import MAX_NAME, name_key, one_line


class Room:
    """Gives one design of one course to student after student."""

    def __init__(
        self,
        course: Course,
        settings: Settings,
        seed: int | None = None,
        clock: Clock | None = None,
    ) -> None:
        """Finds whatever would spoil a sitting, before any student sees a question."""
        self.course, self.settings, self.design = course, settings, settings.design
        self._seed, self._clock = seed, clock or Clock()
        self._check_design()
        course.prepare_history()
        _file_finished(course)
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

    def begin(self, name: str) -> LiveSitting:
        """This student's unfinished sitting, or a new one."""
        course = self.course
        # A bank that someone is halfway through editing doesn't stop the class.
        with suppress(FaultyFile):
            course.reload()
        self._check_design()
        opening = self._opening(name)
        with desk(course.history):
            course.require_history_unchanged()
            for journal in journals(course.history):
                events = journal.events()
                if name_key(_name_in(events)) != name_key(name) or not is_own(events, course):
                    continue
                live = take_over(course, journal, self._clock)
                if live and not live.state.finished:
                    return live
                if live:
                    live.release()
                elif journal.path.exists() and not SittingState(course.bank, events).finished:
                    raise UcatError(f"{name} is sitting this test now, in another window or PC.")
            journal = Journal(course.history, opening["sitting"])
            live = LiveSitting(course, journal, [opening], self._clock)
            journal.claim()
            try:
                journal.start(opening)
            except OSError:
                journal.release()
                raise
        if self._seed is not None:
            self._seed += 1  # or the whole class would get the same first questions
        return live

    @property
    def _counts_use(self) -> bool:
        """Whether it matters how often each question has been asked."""
        pretest = self.design.pretest and any(q.pretest for q in self.course.bank.questions)
        return bool(pretest or self.design.max_exposure)

    @property
    def _remembers(self) -> bool:
        return self._counts_use or self.design.start_from_last or self.design.avoid_repeats

    def _check_design(self) -> None:
        self.course.require_questions()
        questions = self.course.bank.questions
        # The default suits any bank with a question that counts, so its start skips numpy.
        counts = any(not question.pretest and not question.retired for question in questions)
        if self.design != named_design() or not counts:
            from ucat.adaptive.bank_arrays import BankArrays
            from ucat.adaptive.design.feasibility import check_design

            check_design(self.design, BankArrays.from_questions(questions))

    def _opening(self, name: str) -> Event:
        design, bank, counts_use = self.design, self.course.bank, self._counts_use
        earlier = read_index(self.course.history) if self._remembers else Index()
        start = earlier.last_ability(name) if design.start_from_last else None
        if start is not None:
            start = min(max(start, MIN_DIFFICULTY), MAX_DIFFICULTY)
        limit = self.settings.rules.time_limit
        minutes = limit and limit + self.settings.people.extra_minutes(name)
        return {
            "event": 0,
            "sitting": secrets.token_hex(8),
            "name": name,
            "bank": self.course.name,
            "date": self._clock.now().isoformat(timespec="seconds"),
            "seed": secrets.randbelow(10**9) if self._seed is None else self._seed,
            "design": vars(design) | vars(self.settings.rules),
            # A student's own prior is needed whenever the sitting is measured again.
            "summary": settings_line(
                replace(self.settings, design=replace(design, start=start))
                if start and design.uses_prior
                else self.settings
            ),
            "limit": minutes * 60 if minutes else None,
            "start": start,
            "avoid": sorted(earlier.seen_by(name)) if design.avoid_repeats else [],
            "sittings": earlier.sittings,
            "asked": list(earlier.asked.items()) if counts_use else [],
            "passed_over": list(earlier.passed_over.items()) if counts_use else [],
            **snapshot(bank),
        }


def _name_in(events: list[Event]) -> str:
    return next((str(event["name"]) for event in reversed(events) if "name" in event), "")


def is_own(events: list[Event], course: Course) -> bool:
    """Whether a journal was begun on this bank, which may have been renamed since."""
    asked = [event["question"] for event in events if "question" in event]
    bank = course.bank
    return bool(events) and (
        events[0]["bank"] == course.name
        or any(q["id"] in bank.position and bank[q["id"]].text == q["text"] for q in asked)
    )


def take_over(course: Course, journal: Journal, clock: Clock) -> LiveSitting | None:
    """The journal's sitting, unless it is live elsewhere or gone. The caller holds the desk."""
    if not journal.claim():
        return None
    events = journal.events()
    if not is_own(events, course):
        journal.release()
        return None
    return LiveSitting(course, journal, events, clock)


def _file_finished(course: Course) -> None:
    """File the sittings that ended, but that a crash or a full disk kept from the history."""
    for journal in journals(course.history):
        events = journal.events()
        if not events or not isinstance(events[-1]["next"], str):
            continue
        with desk(course.history):
            live = take_over(course, journal, Clock())
        if live:
            with suppress(UcatError, OSError):
                if live.state.finished:
                    live.file(wait=0)
            live.release()
