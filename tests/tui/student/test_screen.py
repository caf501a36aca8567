import asyncio
import re
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.support import FakeClock, key_of, make_bank, screen_text, until, write_bank, wrong_of
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.supervisor_lock import SupervisorLock
from ucat.records import Bank, Ended, Question, Role
from ucat.text import tidy
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen
from ucat.tui.teacher.giving import SupervisedScreen
from ucat.tui.teacher.summary import SummaryScreen

pytestmark = pytest.mark.usefixtures("no_sync")


class Desk:
    """A student at the screen."""

    def __init__(self, pilot, clock):
        self.pilot, self.clock, self.screen = pilot, clock, pilot.app.screen

    async def press(self, *keys):
        """Pilot takes a starved process for an idle one, and may go on before the layout."""
        await self.pilot.press(*keys)
        await self.pilot.pause()
        drawn = asyncio.Event()
        if self.pilot.app.is_running and self.pilot.app.call_after_refresh(drawn.set):
            with suppress(TimeoutError):  # the last key may have been the one to quit
                await asyncio.wait_for(drawn.wait(), 5)

    @property
    def text(self):
        return " ".join(screen_text(self.pilot.app).split())

    @property
    def sittings(self):
        return self.screen.room.course.read_history().sittings

    @property
    def question(self):
        return int(re.search(r"Puzzle number (\d+)", self.text)[1])

    async def begin(self, name="A"):
        await self.press(*name, "enter", "enter")

    async def answer(self, times=99, level=20):
        """Reading the screen, and knowing the questions up to a number."""
        for _ in range(times):
            if not isinstance(self.screen.step, steps.Asking):
                return
            self.clock.time += 5
            await self.press(
                str((key_of if self.question <= level else wrong_of)(self.question)), "enter"
            )


@asynccontextmanager
async def desk(tmp_path, bank=None, lock=None, screen=None, **settings):
    clock, course = FakeClock(), Course(write_bank(tmp_path, bank))
    room = Room(course, Settings().override(**settings), seed=1, clock=clock)
    app = UcatApp(
        lambda: SupervisedScreen(room, lock) if lock else StudentScreen(room, **screen or {})
    )
    async with app.run_test(size=(80, 24)) as pilot:
        await until(pilot, "type your name")
        yield Desk(pilot, clock)


def with_topics(bank, topics="XY"):
    return Bank(tuple(replace(q, topic=topics[q.id % len(topics)]) for q in bank.questions))


async def test_a_whole_sitting_by_keyboard_shows_no_score(tmp_path):
    async with desk(tmp_path) as d:
        await d.press("enter")
        assert "Type your name first" in d.text
        await d.begin("Ann")
        assert "key" not in d.text
        await d.answer()
        assert "You have finished" in d.text
        assert not re.search(r"\d", d.text)
        (sitting,) = d.sittings
        assert (sitting.name, sitting.ended) == ("Ann", Ended.PRECISION)
        assert all(a.right == (a.id <= 20) for a in sitting.answers)
        assert set(sitting.seconds) == {5}


async def test_a_held_enter_answers_nothing_and_a_choice_can_change(tmp_path):
    async with desk(tmp_path) as d:
        await d.begin()
        await d.press("enter", "enter", "9", "0", "enter")
        assert "Question 1" in d.text
        await d.press("5", "2", "down", "enter", "enter", "up", "enter")
        await d.pilot.click(d.screen.view, (20, 3))
        await d.pilot.click("KeyLine", (22, 0))
        await d.press("ctrl+s", "enter")
        assert [(s.ended, [a.choice for a in s.answers]) for s in d.sittings] == [
            (Ended.STOPPED, [3, 5, 1])
        ]


@pytest.mark.parametrize("variable", ["NO_COLOR", "COLORTERM"])
async def test_the_demo_ends_on_the_summary_and_debug_shows_the_key(
    tmp_path, monkeypatch, variable
):
    monkeypatch.setenv(variable, "1")
    async with desk(tmp_path, screen={"debug": True, "summary": SummaryScreen}, length=3) as d:
        await d.begin()
        assert f"key {key_of(d.question)} · difficulty" in d.text
        await d.answer()
        shown = await until(d.pilot, "Question Difficulty Answer Right/Wrong")
        assert "A scored" in shown
        await until(d.pilot, "→ question")


async def test_markup_stays_text(tmp_path):
    question = Question(1, "a[i] and [/] [b]x[/b]", ("[red]", ":smile: \\[", "$x"), 1)
    async with desk(tmp_path, Bank((question,), "[/] quiz"), feedback="answers") as d:
        await d.begin("[/]")
        for text in ("[/] quiz", "[/] · Question 1", question.text, *question.options):
            assert text in d.text
        await d.press("2", "enter")
        assert "The right answer is 1. [red]" in d.text


async def read_whole(view):
    """All that paging through the view puts on an 80 by 24 screen."""
    rows = {}
    while True:
        for y in range(view.size.height):
            rows[y + view.scroll_offset.y] = view.render_line(y).text
        if not view.more_below:
            return "".join("".join(rows.values()).split())
        before = view.scroll_offset
        view.page(1)
        assert view.scroll_offset != before


async def test_a_long_question_scrolls(tmp_path):
    text = " ".join(f"word{n}" for n in range(400))
    async with desk(tmp_path, Bank((Question(1, text, ("x" * 200, "漢字" * 60), 1),))) as d:
        await d.begin()
        assert "PgDn more" in d.text
        assert (
            await read_whole(d.screen.view)
            == text.replace(" ", "") + f"1.{'x' * 200}2.{'漢字' * 60}"
        )
        await d.press("pageup", "pageup", "pageup", "2")
        assert "► 2. 漢字" in d.text


async def test_every_question_of_a_real_bank_shows_whole(tmp_path, shared):
    source = (shared / "question-files/real/opentriviaqa_geography.txt").read_text(encoding="utf-8")
    questions = []
    for number, block in enumerate(source.split("#Q ")[1:], 1):
        text, _, rest = block.partition("\n^ ")
        options = [tidy(line[2:]) for line in rest.split("\n")[1:] if line.strip()]
        questions.append(Question(number, tidy(text), tuple(options), 1))
    assert len(questions) == 842
    async with desk(tmp_path, Bank(tuple(questions))) as d:
        await d.begin()
        for question in d.screen.room.course.bank.questions:
            d.screen.view.show(question.text, question.options)
            typed = question.text + "".join(f"{n}.{o}" for n, o in enumerate(question.options, 1))
            assert await read_whole(d.screen.view) == "".join(typed.split())


async def test_an_answer_that_cannot_be_saved_says_so_and_can_be_retried(tmp_path, monkeypatch):
    async with desk(tmp_path) as d:
        await d.begin()
        with monkeypatch.context() as patch:
            patch.setattr(
                "ucat.files.disk._sync", lambda _: (_ for _ in ()).throw(OSError(28, "Full"))
            )
            await d.press("2", "enter")
            await until(d.pilot, "This answer isn't saved yet")
        await d.press("enter")
        await until(d.pilot, "► 2.")
        await d.press("enter")
        assert "Question 2" in d.text


async def test_student_follows_student_and_the_way_back_takes_the_pin(tmp_path):
    lock = SupervisorLock.with_pin("2468", "2468")
    async with desk(tmp_path, lock=lock, length=2, feedback="score") as d:
        await d.begin("A")
        await d.answer()
        await d.press("enter")
        assert "scored" not in d.text
        await d.begin("B")
        await d.press("ctrl+q", "ctrl+c", "escape", "ctrl+s", *"1111", "enter")
        await until(d.pilot, "Wrong PIN")
        lock._not_before = 0
        await d.press(*"2468", "enter")
        await until(d.pilot, "End this test now")
        await d.press("down", "enter")
        await until(d.pilot, "ended early")
        assert [(s.name, s.ended) for s in d.sittings] == [("A", "length"), ("B", "stopped")]


async def test_the_screen_and_line_mode_record_the_same_sitting(tmp_path, ucat):
    settings = {"length": 3, "warm_up": 1, "review": True}
    async with desk(tmp_path / "screen", **settings) as d:
        await d.begin()
        for digit in "123425":  # four answers, then the second is changed to 5
            await d.press(digit, "enter")
        await d.press("up", "up", "enter")
        await d.press("ctrl+s", "enter")  # in case the change calls for more questions
        (on_screen,) = d.sittings
    course = Course(write_bank(tmp_path / "lines"))
    course.save_settings(Settings().override(**settings))
    ucat("run", course.path, "--seed", 1, stdin="A\n1\n2\n3\n4\n2\n5\n\nstop\n")
    (in_lines,) = course.read_history().sittings
    assert [answer.choice for answer in in_lines.answers] == [1, 5, 3, 4]
    assert (on_screen.answers, on_screen.measure) == (in_lines.answers, in_lines.measure)


async def dialog_closes(d, *keys):
    await d.press(*keys)
    while not d.screen.is_active:
        await d.pilot.pause()


async def end_the_test_escape(d, monkeypatch):
    await d.press("ctrl+s")
    await until(d.pilot, "End the test now?")
    await dialog_closes(d, "escape")


async def end_the_test_go_on(d, monkeypatch):
    await d.press("ctrl+s")
    await until(d.pilot, "End the test now?")
    await dialog_closes(d, "right", "enter")


async def end_the_test_not_saved(d, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ucat.files.disk._sync", Mock(side_effect=OSError(28, "Full")))
        await d.press("ctrl+s", "enter")
        await until(d.pilot, "isn't saved yet")
    await dialog_closes(d, "enter")


async def pin_escape(d, monkeypatch):
    await d.press("ctrl+s")
    await until(d.pilot, "Supervisor only")
    await dialog_closes(d, "escape")


async def pin_let_go_on(d, monkeypatch):
    await d.press("ctrl+s", *"2468", "enter")
    await until(d.pilot, "Let the student go on")
    await dialog_closes(d, "enter")


@pytest.mark.parametrize(
    "dialog",
    [end_the_test_escape, end_the_test_go_on, end_the_test_not_saved, pin_escape, pin_let_go_on],
)
async def test_every_key_in_the_footer_works_after_a_dialog(tmp_path, monkeypatch, dialog):
    async def after_dialog(*keys):
        await dialog(d, monkeypatch)
        await d.press(*keys)

    lock = SupervisorLock.with_pin("2468", "2468") if "pin" in dialog.__name__ else None
    bank = Bank((replace(make_bank(1)[1], text="Puzzle " * 400),))
    async with desk(tmp_path, bank, lock=lock, review=True, practice=True) as d:
        await d.press("A", "enter")
        await after_dialog("enter")
        assert "1–5 or ↑↓ choose Enter confirm PgDn more Ctrl+S" in d.text
        await after_dialog("pagedown")
        assert d.screen.view.scroll_y > 0
        await d.press("1")
        await after_dialog("5", "up", "up", "up", "down", "enter")
        assert "3. Choice c1 ← your answer" in d.text
        await after_dialog("enter")
        await after_dialog("down", "down", "enter")
        assert "Review 1" in d.text
        await after_dialog("escape")
        assert "Your answers" in d.text
        await d.press("enter", "4", "enter", "up", "enter")
        assert [(a.first_choice, a.choice) for a in d.sittings[0].answers] == [(3, 4)]


async def test_a_name_can_be_typed_after_a_dialog_or_a_click(tmp_path, monkeypatch):
    async with desk(tmp_path, lock=SupervisorLock.with_pin("2468", "2468"), length=1) as d:
        await d.begin()
        await d.answer()
        await pin_escape(d, monkeypatch)
        await d.press("enter", "B")
        await pin_escape(d, monkeypatch)
        await d.press("e")
        await d.pilot.click(d.screen.view, (20, 3))
        await d.press("n", "enter")
        assert "Welcome, Ben." in d.text


async def test_time_runs_out_behind_a_dialog_but_not_while_the_supervisor_decides(tmp_path):
    async with desk(tmp_path, lock=SupervisorLock.with_pin("2468", "2468"), time_limit=2) as d:
        await d.begin()
        await d.press("ctrl+s", *"2468", "enter")
        await until(d.pilot, "Let the student go on")
        d.clock.time += 500
        await dialog_closes(d, "enter")
        await until(d.pilot, "2 minutes left")
        await d.press("ctrl+s")
        d.clock.time += 121
        await dialog_closes(d, "escape")
        await until(d.pilot, "Time is up")


# The rules of a test day, one by one


async def test_every_topic_is_asked_before_stopping_on_precision(tmp_path):
    bank = Bank(
        tuple(replace(q, topic="Rare" * (q.id == 1) or "Usual") for q in make_bank().questions)
    )
    async with desk(tmp_path, bank) as d:
        await d.begin()
        await d.answer(level=30)
        assert d.sittings[0].ended is Ended.PRECISION
        assert 1 in [answer.id for answer in d.sittings[0].answers]


async def test_topic_shares(tmp_path):
    async with desk(tmp_path, with_topics(make_bank()), length=4, shares={"X": 75}) as d:
        await d.begin()
        await d.answer()
        assert sum(answer.id % 2 == 0 for answer in d.sittings[0].answers) == 3


async def test_a_pretest_question_looks_like_any_other(tmp_path):
    bank = Bank(tuple(replace(q, pretest=q.id == 7) for q in make_bank().questions))
    async with desk(tmp_path, bank, length=4) as d:
        await d.begin()
        for number in range(1, 6):
            assert re.fullmatch(
                rf"Quiz A · Question {number} Puzzle number \d+\? 1\. Choice.*", d.text
            )
            await d.answer(1)
        assert [a.id for a in d.sittings[0].answers if a.role is Role.PRETEST] == [7]


async def test_partial_credit_in_practice_mode(tmp_path):
    question = Question(1, "Q", ("no", "half", "yes"), 3, scores=(0, 1, 2), explanation="Because.")
    async with desk(tmp_path, Bank((question,)), practice=True) as d:
        await d.begin()
        await d.press("2", "enter", "3")
        assert "2. half ← your answer ► 3. yes" in d.text
        assert (
            "Partly right: 1 of 2. The best answer is 3. yes Because. Your estimate so far"
            in d.text
        )
        await d.press("enter")
        assert [(a.score, a.top_score) for a in d.sittings[0].answers] == [(1, 2)]


async def test_a_kinder_test_warms_up_and_aims_low(tmp_path):
    async with desk(tmp_path, warm_up=1, start=120, success_rate=80, length=1) as d:
        await d.begin()
        assert "Warm-up 1, not scored" in d.text
        await d.answer()
        warm_up, first = d.sittings[0].answers
        assert warm_up.role is Role.WARM_UP
        # The first band is 110-115 to 120-125, and 80% right lies 13.9 units below that.
        assert 96 <= first.difficulty <= 111


async def test_review_keeps_both_answers_and_measures_the_final_ones(tmp_path):
    async with desk(tmp_path, review=True, length=3) as d:
        await d.begin()
        await d.answer(2, level=99)
        await d.answer(1, level=0)
        await d.press("enter", "3", "enter", "escape", "enter")
        assert "Review 3" in d.text
        await d.press(str(key_of(d.question)), "enter", "up", "up", "up", "enter")
        if isinstance(d.screen.step, steps.Notice):
            await d.press("enter")
            await d.answer(level=99)
        (sitting,) = d.sittings
        changed = sitting.answers[2]
        assert (changed.first_choice, changed.choice) == (wrong_of(changed.id), key_of(changed.id))
        assert sitting.measure.bound == "at least"


async def test_an_unconfirmed_choice_counts_when_time_ends(tmp_path):
    async with desk(tmp_path, time_limit=2, extra_time={"A": 1}) as d:
        await d.begin()
        assert "3 minutes left" in d.text
        await d.press("4")
        d.clock.time += 181
        await until(d.pilot, "Time is up")
        assert [(s.ended, s.answers[0].choice) for s in d.sittings] == [(Ended.TIME, 4)]


async def test_hurried_answers_pause_a_locked_test_until_the_supervisor_decides(tmp_path):
    async with desk(
        tmp_path, lock=SupervisorLock.with_pin("2468", "2468"), pause_off_test=True
    ) as d:
        await d.begin()
        await d.press("1", "enter", "2", "enter", "3", "enter", "4", "enter")
        assert "The test is paused" in d.text
        await d.press("ctrl+s", *"2468", "enter")
        await until(d.pilot, "too fast to have read them")
        await d.press("enter")
        await until(d.pilot, "Question 4")


async def test_named_bands_and_the_decision_show_with_the_score(tmp_path):
    bands = {"Level A2": 50, "Level B1": 101}
    async with desk(tmp_path, length=4, cuts=[70], feedback="score", bands=bands) as d:
        await d.begin()
        await d.answer()
        assert re.search(r"Level (A2|B1) \(the range also reaches Level (A2|B1)\)", d.text)
        assert "Result: pass" in d.text


async def test_students_pick_their_name_from_the_class_list(tmp_path):
    async with desk(tmp_path, class_list=["Ann Lee", "Ben Roy", "Bö Li"]) as d:
        await d.press("x", "enter")
        assert "isn't on the class list" in d.text
        await d.press("backspace", "b", "o")
        assert "isn't on" not in d.text
        await d.press("backspace", "down", "down", "enter")
        assert "Welcome, Bö Li" in d.text
