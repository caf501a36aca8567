from tests.menu import choose, fill, home
from tests.support import make_bank, until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, Student


async def start(pilot, folder, text):
    (folder / "paper.csv").write_bytes(text.encode())
    await choose(pilot, f"{folder.name}.txt")
    await choose(pilot, "Import results")
    await fill(pilot, "Enter opens", "paper.csv")


async def answer(pilot, question, choice):
    await until(pilot, question)
    screen = pilot.app.screen
    prompts = [str(option.prompt) for option in screen.focused.options]
    screen.focused.highlighted = next(n for n, prompt in enumerate(prompts) if choice in prompt)
    await pilot.press("enter")


async def test_what_is_unclear_is_asked_and_nothing_is_saved_before_the_preview(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3), f"{tmp_path.name}.txt"))
    async with home(tmp_path) as pilot:
        await start(pilot, tmp_path, "Name,Q1,Q2,Q3\nAnn [/],0,1,4\n")
        for question in ("What are the numbers?", "What is a blank?"):
            await until(pilot, question)
            await pilot.press("enter")
        assert "Ann [/]" in await until(pilot, "1 of 3 right")
        assert not course.read_history().sittings
        await pilot.press("enter")
        await until(pilot, "Imported 1 student with 3 answers")
    assert [answer.choice for answer in course.read_history().sittings[0].answers] == [None, 1, 4]


async def test_the_teacher_names_a_test_and_says_what_a_column_holds(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3), f"{tmp_path.name}.txt"))
    roster = Roster((Student(id="7", name="Ann Lee", class_name="7A"),))
    course.change_plan(lambda plan: plan.with_roster(roster))
    async with home(tmp_path) as pilot:
        await start(pilot, tmp_path, "Name,last one\nann lee,D\n")
        await answer(pilot, "Which test are these results of?", "A new test")
        await fill(pilot, "Its name", "Rivers")
        await until(pilot, "1 column of answers")
        await pilot.press("enter", "c")
        await answer(pilot, "Change what?", "What a column holds")
        await answer(pilot, "Which column is wrong?", "last one")
        await answer(pilot, "What does it hold?", "The answers")
        await answer(pilot, "Which question?", "number 3")
        await answer(pilot, "Which column is wrong?", "None")
        await until(pilot, "1 of 1 right")
        await pilot.press("enter")
        await until(pilot, "Imported 1 student with 1 answer into Rivers")
    [sitting] = course.read_history().sittings
    assert (sitting.student_id, sitting.class_name, sitting.test) == ("7", "7A", "Rivers")
    assert course.plan().test_named("Rivers").classes == ("7A",)


async def test_the_class_is_asked_for_where_two_have_a_name_in_common(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3), f"{tmp_path.name}.txt"))
    namesakes = (Student(id=name, name="Ann Lee", class_name=name) for name in ("7A", "7B"))
    course.change_plan(lambda plan: plan.with_roster(Roster(tuple(namesakes))))
    async with home(tmp_path) as pilot:
        await start(pilot, tmp_path, "Name,Q1,Q2,Q3\nAnn Lee,A,B,D\n")
        await answer(pilot, "Which test are these results of?", "No test")
        await answer(pilot, "Which class are they of?", "7B")
        await until(pilot, "of 3 right · 7B")
        await pilot.press("enter")
        await until(pilot, "Imported 1 student")
    assert [sitting.student_id for sitting in course.read_history().sittings] == ["7B"]
