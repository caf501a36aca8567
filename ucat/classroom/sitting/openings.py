"""What a new sitting starts with, which may depend on the sittings before it."""

import secrets
from dataclasses import replace

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest, Plan
from ucat.classroom.course.plan.purposes import check_practice
from ucat.classroom.course.same_question import sample_of
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import own_priors
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.elsewhere import Elsewhere
from ucat.classroom.sitting.seats import Taken
from ucat.classroom.sitting.sharing import Exposure, Part, Sharing, is_shared
from ucat.classroom.sitting.sign_in import Sitter
from ucat.classroom.sitting.state import with_own_prior
from ucat.files.history.events import Opened
from ucat.files.history.index import Index, read_index
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY


def exposure(taken: Taken, index: Index, elsewhere: Elsewhere) -> Exposure:
    """List `taken` before reading `index`: a sitting that is filed meanwhile is then in one."""
    seats = [seat for _, seat in taken]
    shown = index.keys_shown.union(elsewhere.keys_shown(), *(seat.keys_shown for seat in seats))
    open_test_sat = index.has_test("") or any(not seat.test for seat in seats)
    return Exposure(keys_shown=frozenset(shown), open_test_sat=open_test_sat)


class Openings:
    """Of one test's sittings. One thread may use it at a time."""

    def __init__(
        self, course: Course, settings: Settings, test: NamedTest | None, clock: Clock
    ) -> None:
        self._course, self._settings, self._test, self._clock = course, settings, test, clock
        self._index: Index | None = None
        self._elsewhere = Elsewhere(course)
        self._sharing: Sharing | None = None

    def prepare(self, plan: Plan) -> None:
        """Slow once on a long history, which no student should wait for."""
        purpose = self._test.purpose if self._test else None
        check_practice(plan, purpose, self._settings)
        shared = is_shared(plan, self._test)
        if shared or self._settings.rules.attempts:
            histories.note_use(self._course)
        if (shared or self._remembers) and not self._course.history.index.exists():
            self._read_index()

    def attempts(self, sitter: Sitter) -> set[str]:
        """The identifiers of those that have ended, and of any in another history."""
        test = self._test.name if self._test else ""
        past = self._earlier().sat_by(ids=sitter.ids, names=sitter.names)
        return past.sittings_of(test) | self._elsewhere.attempts(sitter, test)

    def part(self, plan: Plan, bank: BankState, taken: Taken) -> Part:
        """List `taken` first: a sitting that is filed meanwhile is then in it or the index."""
        if not is_shared(plan, self._test):
            return Part(design=self._settings.design)
        return self._sharing_of(bank).part(plan, self._test, self._settings, self._exposure(taken))

    def warning(self, plan: Plan, bank: BankState, taken: Taken) -> str:
        if not is_shared(plan, self._test):
            return ""
        return self._sharing_of(bank).warning(plan, self._test, self._exposure(taken))

    def _sharing_of(self, bank: BankState) -> Sharing:
        if not self._sharing or self._sharing.bank is not bank:
            self._sharing = Sharing(bank)
        return self._sharing

    def _exposure(self, taken: Taken) -> Exposure:
        return exposure(taken, self._read_index(), self._elsewhere)

    def has_sat(self, name: str) -> bool:
        return bool(self._read_index().sat_by(names=[name]).rows)

    @property
    def _counts_use(self) -> bool:
        """Whether it matters how often each question has been asked."""
        design, questions = self._settings.design, self._course.bank.questions
        pretests = design.pretest and any(question.pretest for question in questions)
        return bool(pretests or design.max_exposure)

    @property
    def _remembers(self) -> bool:
        design = self._settings.design
        uses_past = design.start_from_last or design.avoid_repeats or self._settings.rules.attempts
        uses_names = design.prior_from or self._settings.people.extra_time
        return bool(self._counts_use or uses_past or uses_names)

    def _earlier(self) -> Index:
        return self._read_index() if self._remembers else Index()

    def _read_index(self) -> Index:
        """Only the sittings that have ended since the last student began are read."""
        self._index = read_index(self._course.history, self._index)
        return self._index

    def for_sitter(
        self, sitter: Sitter, plan: Plan, bank: BankState, part: Part, seed: int | None
    ) -> Opened:
        student, earlier = sitter.student, self._earlier()
        past = earlier.sat_by(ids=sitter.ids, names=sitter.names)
        settings, counts_use = self._settings, self._counts_use
        design, minutes = part.design, settings.rules.time_limit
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
            test=self._test.name if self._test else "",
            purpose=self._test.purpose if self._test else "",
            site=self._course.bank.site,
            bank_name=self._course.name,
            sample=sample_of(self._course.bank),
            seed=secrets.randbelow(10**9) if seed is None else seed,
            design=vars(design),
            rules=vars(settings.rules),
            design_line=settings_line(replace(settings, design=with_own_prior(design, start))),
            seconds_allowed=minutes * 60 if minutes else None,
            start=start,
            avoid=tuple(sorted(part.asked_last(past.seen if design.avoid_repeats else set()))),
            withheld=tuple(sorted(part.withheld)),
            earlier_sittings=earlier.sittings,
            times_asked=dict(earlier.asked) if counts_use else {},
            times_passed_over=dict(earlier.passed_over) if counts_use else {},
            difficulties=bank.difficulties,
            thresholds=bank.thresholds,
            errors=bank.errors,
            guessing=bank.bank.guessing,
        )
