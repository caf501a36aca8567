import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at, choice_for, course_of
from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import AnotherBank
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.recalibration import Method, Model, accept, can_undo, preview, undo
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.measurement.calibration import optimising
from ucat.measurement.models import Items
from ucat.records import Bank, Earlier, Ended, Measure, Role

pytestmark = pytest.mark.usefixtures("no_sync")

TRUTH = np.random.default_rng(0).normal(0, 1.2, 30)
BANK = bank_at(np.random.default_rng(1).normal(TRUTH, 0.6))


def pupils(bank, seed=0, size=40, truth=TRUTH, mean=0.0, design=None):
    random = np.random.default_rng(seed)
    sittings = adaptive_class(bank, truth, random.normal(mean, 1, size), random, design)
    # They always pick the first wrong option, which can look off-test.
    return [replace(sitting, put_back=True) for sitting in sittings]


SITTINGS = pupils(BANK)


@pytest.fixture
def course(tmp_path):
    return course_of(tmp_path, BANK, SITTINGS)


def run(course, method=Method.MARGINAL):
    course.reload()
    found = preview(course, method)
    accept(course, found)
    return found


def files(course):
    return {p: p.read_bytes() for p in course.path.parent.rglob("*") if p.is_file()}


def centred(found):
    values = np.array([change.after for change in found.questions])
    return values - values.mean()


def edited(bank, identifier, **fields):
    return bank.with_questions([replace(bank[identifier], **fields)])


def left_out(found):
    return {(each.noun, each.why): each.number for each in found.left_out}


def bare_copy(course, folder):
    """The bank and the history, without their side folder."""
    (folder / "histories").mkdir(parents=True)
    shutil.copy(course.history.path, folder / "histories")
    shutil.copy(course.path, folder)
    return Course(folder / course.path.name)


def busiest(found):
    return max(found.questions, key=lambda change: change.answers).old.id


def test_a_preview_writes_nothing(course):
    before = files(course)
    assert preview(course).changes_anything
    assert files(course) == before and not can_undo(course)


def test_accepting_writes_figures_8_and_9_and_keeps_backups(course):
    before = files(course)
    found = run(course)
    change, student = found.questions[0], found.sittings[0]
    value, reach = round(change.after), round(change.se)
    line = f"\n{value}, {value - reach} - {value + reach}, {change.old.difficulty:g}\n"
    assert line in course.path.read_text("utf-8")
    assert course.history.path.read_text("utf-8").startswith(
        f"Test-taker's name: {SITTINGS[0].name}\n"
        f"Revised estimated ability: {round(student.after.ability)}\n"
        f"Probable ability range: {student.after.low} - {student.after.high}\n"
        f"Estimated ability: {round(SITTINGS[0].measure.ability)}\n"
    )
    for path in (course.path, course.history.path):
        assert path.with_name(f"{path.name}.bak").read_bytes() == before[path]


@pytest.mark.parametrize("method", Method)
def test_mean_ability_is_held_and_a_second_run_changes_no_byte(course, method):
    run(course, method)
    revised = [s for s in course.read_history().sittings if s.revised]
    moves = [s.revised.ability - s.measure.ability for s in revised]
    assert len(revised) > 35 and abs(np.mean(moves)) < 0.001 < np.std(moves)
    before = files(course)
    assert not run(course, method).changes_anything
    assert files(course) == before and can_undo(course)


def test_many_recalibrations_end_where_one_would_with_or_without_the_side_folder(tmp_path):
    course, everyone = course_of(tmp_path / "many", BANK), []
    for week in range(10):
        everyone += (group := pupils(course.bank, week, 10))
        course.add_sittings(group)
        last = run(course)
        if week % 3 == 2:
            course = bare_copy(course, tmp_path / str(week))
            assert not preview(course).changes_anything
    once = preview(course_of(tmp_path / "once", BANK, everyone))
    assert centred(last) == pytest.approx(centred(once), abs=0.01)
    # A class that meets questions which aren't measured yet may be held on the others.
    assert last.means[1] == pytest.approx(np.mean([s.measure.ability for s in everyone]), abs=0.5)


def test_next_years_history_starts_from_this_years_result(course, tmp_path):
    run(course)
    this_year = course.bank
    course.history.path.rename(tmp_path / "last year.txt")
    first, second = pupils(this_year, 5), pupils(this_year, 6)
    course.add_sittings(first)
    with pytest.raises(UcatError, match="no recalibration to undo"):
        undo(course)
    run(course)
    course.add_sittings(second)
    expected = centred(preview(course_of(tmp_path / "new", this_year, first + second)))
    assert centred(preview(course)) == pytest.approx(expected, abs=0.01)
    # Without the side folder, the share of guessing starts again from all of it.
    assert centred(preview(bare_copy(course, tmp_path / "copy"))) == pytest.approx(
        expected, abs=0.1
    )


@pytest.mark.parametrize("rest", [{}, {"range": None, "earlier": ()}], ids=["number", "line"])
def test_a_retyped_value_is_a_new_start(course, tmp_path, rest):
    number = busiest(run(course))
    typed = course.bank[number].difficulty - 1
    course.save(edited(course.bank, number, difficulty=typed, **rest))
    fresh = course_of(tmp_path / "new", edited(BANK, number, difficulty=typed), SITTINGS)
    assert typed != BANK[number].difficulty
    assert centred(run(course)) == pytest.approx(centred(preview(fresh)), abs=0.01)
    assert not preview(course).changes_anything
    assert not preview(bare_copy(course, tmp_path / "copy")).changes_anything


def test_another_historys_later_result_is_not_replaced_unannounced(course, tmp_path):
    assert not run(course).notes
    other = Course(course.path, tmp_path / "other.txt")
    other.add_sittings(pupils(other.bank, 9))
    assert not run(other).notes
    course.reload()
    assert "merge the histories" in preview(course).notes[0]


def test_a_bayesian_design_does_not_push_the_scale(tmp_path):
    """Its measures lean towards 100, so a strong class would seem to gain by another estimator."""
    truth = np.linspace(-2, 4, 60)
    design = Settings().override(estimate="eap", prior_sd=6.0, length=8).design
    bank = bank_at(truth)
    course = course_of(tmp_path, bank, pupils(bank, 0, 200, truth, 2.0, design))
    found = preview(course, model=Model.RASCH)
    assert abs(np.mean([change.after - change.old.difficulty for change in found.questions])) < 0.7
    assert max(abs(change.after.ability - change.before) for change in found.sittings) < 2


@pytest.mark.parametrize("recalibrated", [False, True])
def test_a_mended_key_raises_its_students_and_leaves_the_scale(tmp_path, recalibrated):
    random, truth = np.random.default_rng(0), np.linspace(-2, 1, 10)
    right = bank_at(truth)
    wrong = edited(right, 1, key=5)
    sittings = []
    for n, row in enumerate(
        Items(truth).sample(random.normal(size=(300, 1)), random.random((300, 10)))
    ):
        choices = {
            q.id: choice_for(q, score) for q, score in zip(right.questions, row, strict=True)
        }
        sittings.append(make_sitting(wrong, f"S{n}", choices, measure=Measure(96, 7)))
    course = course_of(tmp_path, wrong, sittings)
    if recalibrated:
        run(course)
    course.save(edited(course.bank, 1, key=right[1].key))
    found = run(course)
    assert found.questions[0].after < 90
    assert found.means[0] == pytest.approx(found.means[1]) and found.means[1] > 98
    assert not preview(course).changes_anything


def test_what_is_left_out_is_accounted_for(tmp_path):
    bank = Bank((*BANK.questions, *make_bank(33).questions[30:]))
    few = make_sitting(bank, "Few", {31: 1, 1: 1, 2: 1})
    apart = make_sitting(bank, "Apart", {32: 1})
    reworded = make_sitting(edited(bank, 1, text="Old wording?"), "Reworded", {1: 1})
    gone = make_sitting(make_bank(40), "Gone", {40: 1, 1: 1, 2: 2})
    aside = [replace(SITTINGS[0], left_out=True), replace(SITTINGS[1], ended=Ended.UNFINISHED)]
    course = course_of(tmp_path, bank, [*aside, *SITTINGS[2:], few, apart, reworded, gone])
    found = run(course)
    assert (
        left_out(found).items()
        >= {
            ("sitting", "unfinished"): 1,
            ("sitting", "kept out of analyses by you"): 1,
            ("sitting", "no question shared with the rest"): 1,
            ("sitting", "too few answers still count"): 1,
            ("answer", "the wording has changed"): 1,
            ("answer", "no longer in the bank"): 1,
            ("question", "no link to the other questions"): 1,
        }.items()
    )
    named = sum(each.number for each in found.left_out if each.noun == "question")
    assert named + len(found.questions) == 33
    assert course.bank.questions[30:] == bank.questions[30:]
    untouched = {s.name for s in course.read_history().sittings if not s.revised}
    assert untouched == {"Apart", "Reworded", SITTINGS[0].name, SITTINGS[1].name}


def test_warm_up_answers_count_for_nothing(course, tmp_path):
    extra = replace(make_sitting(BANK, "", {7: 1}).answers[0], role=Role.WARM_UP)
    warmed = [replace(s, answers=(extra, *s.answers)) for s in SITTINGS]
    found, plain = preview(course_of(tmp_path / "warm", BANK, warmed)), preview(course)
    assert found.questions == plain.questions
    assert [c.after for c in found.sittings] == [c.after for c in plain.sittings]
    assert left_out(found)["answer", "given in a warm-up"] == 40


def test_pretest_answers_calibrate_but_never_measure(tmp_path):
    truth = np.append(TRUTH, 1.8)
    bank = edited(bank_at(np.append(TRUTH, 0)), 31, pretest=True)
    sittings = pupils(bank, 0, 500, truth)
    twin = sittings[0]
    flipped = [
        replace(
            a,
            choice=(c := choice_for(bank[31], 1 - a.score)),
            option=bank[31].options[c - 1],
            score=1 - a.score,
        )
        if a.role is Role.PRETEST
        else a
        for a in twin.answers
    ]
    assert tuple(flipped) != twin.answers
    course = course_of(
        tmp_path, bank, [*sittings, replace(twin, id="twin", answers=tuple(flipped))]
    )
    found = run(course)
    assert found.sittings[0].after == found.sittings[-1].after
    assert course.bank[31].pretest and course.bank[31].difficulty == pytest.approx(118, abs=4)
    course.save(edited(course.bank, 31, pretest=False))
    assert not preview(course).changes_anything


def test_partial_credit_and_rating_scales_are_written_once_and_undone(tmp_path):
    def graded(own, shared):
        scores = {"scores": (0, 1, 2, 0, 0), "key": 3}
        extras = [{**scores, "steps": own}, {**scores, "steps": shared, "scale": "Agree"}, {}]
        return Bank(tuple(replace(q, **extras[q.id % 3]) for q in bank_at(TRUTH / 2).questions))

    bank, truth = graded((-2.0, 2.0), ()), graded((-2.0, 2.0), (-10.0, 10.0))
    sittings = pupils(bank, 0, 250, Items.from_questions(truth.questions))
    course = course_of(tmp_path, bank, sittings[:150])
    run(course)
    assert not preview(course).changes_anything
    halfway = course.bank
    course.add_sittings(sittings[150:])
    run(course)
    (shared,) = {q.steps for q in course.bank.questions if q.scale}
    assert shared == pytest.approx((-10, 10), abs=2.5)
    once = preview(course_of(tmp_path / "once", bank, sittings)).new
    assert [q.steps for q in course.bank.questions] == [q.steps for q in once.questions]
    undo(course)
    assert course.bank == halfway


def test_paper_answers_against_a_flat_bank_agree_with_tam(shared, tmp_path):
    matrix = np.loadtxt(
        shared / "reference/medical_responses.csv",
        int,
        delimiter=",",
        skiprows=1,
        usecols=range(1, 101),
    )
    bank = make_bank(100, 100, 100)
    answers = [
        [make_sitting(bank, "", {q.id: choice_for(q, score)}).answers[0] for score in (0, 1)]
        for q in bank.questions
    ]
    blank = make_sitting(bank, "Paper", {}, ended=Ended.PAPER)
    sittings = [
        replace(blank, id=f"p{n}", answers=tuple(a[s] for a, s in zip(answers, row, strict=True)))
        for n, row in enumerate(matrix.tolist())
    ]
    found = preview(course_of(tmp_path, bank, sittings), model=Model.RASCH)
    with (shared / "reference/medical_items.csv").open(encoding="utf-8") as file:
        tam = [float(row["mml_b"]) for row in csv.DictReader(file)]
    written = [q.difficulty for q in found.new.questions]
    assert np.corrcoef(written, tam)[0, 1] > 0.999
    assert np.polyfit(tam, written, 1)[0] == pytest.approx(10, abs=0.1)


def test_the_originals_history_is_recalibrated(tmp_path):
    blocks = []
    for sitting in SITTINGS:
        m = sitting.measure
        blocks.append(
            f"Test-taker's name: {sitting.name}\nEstimated ability: {round(m.ability)}\n"
            f"Probable ability range: {m.low}- {m.high}\n\n"
        )
        blocks += (
            f"Question identifier: {a.id}\nEstimated difficulty: {a.difficulty:g}\n"
            f"Question text:{a.text}\nAnswer: {a.choice} , {a.option}\n"
            f"This answer is: {a.verdict}\n\n"
            for a in sitting.answers
        )
    (tmp_path / "DATA").write_bytes("".join(blocks).replace("\n", "\r\n").encode())
    course = Course(write_bank(tmp_path, BANK), tmp_path / "DATA")
    ours = [replace(sitting, put_back=False) for sitting in SITTINGS]
    ours = preview(course_of(tmp_path / "ours", BANK, ours))
    assert centred(run(course)) == pytest.approx(centred(ours), abs=0.01)
    assert course.history.path.read_text("utf-8").count("Revised estimated ability:") == 40
    assert not preview(course).changes_anything
    assert undo(course).sittings == 40 and course.bank == BANK


def test_the_originals_range_may_be_half_a_unit_off_centre(tmp_path):
    """It rounded each figure apart, and such a value is its result, not a retyped one."""
    questions = [
        replace(
            q,
            difficulty=q.difficulty + 5,
            range=(q.difficulty, q.difficulty + 11),
            earlier=(Earlier(q.difficulty),),
        )
        for q in BANK.questions
    ]
    revised = [replace(s, revised=s.measure) for s in SITTINGS]
    found = preview(course_of(tmp_path / "a", Bank(tuple(questions)), revised))
    expected = preview(course_of(tmp_path / "b", BANK, SITTINGS))
    assert [c.after for c in found.questions] == [c.after for c in expected.questions]


def test_results_stay_on_the_scale(tmp_path):
    low = [replace(s, measure=Measure(s.measure.ability - 95, 7)) for s in SITTINGS]
    course = course_of(tmp_path, BANK, low)
    assert "end of the scale" in run(course).notes[-1]
    assert min(q.difficulty for q in Course(course.path).bank.questions) == 1
    assert not preview(course).changes_anything


def test_a_sitting_added_after_the_preview_is_kept(course):
    found = preview(course)
    Course(course.path).add_sittings([make_sitting(BANK, "Late", {1: 1, 2: 2})])
    accept(course, found)
    *earlier, late = course.read_history().sittings
    assert (late.name, late.revised) == ("Late", None) and all(s.revised for s in earlier)


def test_a_bank_edited_after_the_preview_is_not_overwritten(course):
    found = preview(course)
    Course(course.path).save(edited(BANK, 1, topic="Rivers"))
    before = files(course)
    for _ in range(2):
        with pytest.raises(UcatError, match="nothing was saved"):
            accept(course, found)
        course.reload()
    assert files(course) == before


def test_undo_restores_every_byte(course):
    before = files(course)
    run(course)
    undo(course)
    assert all(path.read_bytes() == before[path] for path in (course.path, course.history.path))
    assert not can_undo(course)
    with pytest.raises(UcatError, match="no recalibration to undo"):
        undo(course)


def test_undo_keeps_later_sittings_and_edits(course):
    run(course)
    first, measures = course.bank, [s.revised for s in course.read_history().sittings]
    course.add_sittings(pupils(first, 1))
    found = run(course)
    retyped, labelled = [c.old.id for c in found.questions if c.old != c.new][:2]
    course.save(edited(edited(course.bank, retyped, difficulty=150.0), labelled, topic="Rivers"))
    course.add_sittings(pupils(course.bank, 2, 3))
    assert undo(course).edited == 1
    assert course.bank[retyped].difficulty == 150
    assert course.bank[labelled] == replace(first[labelled], topic="Rivers")
    assert all(q == first[q.id] for q in course.bank.questions if q.id not in (retyped, labelled))
    assert [s.revised for s in course.read_history().sittings] == measures + [None] * 43


def test_encrypted_files_stay_encrypted_and_damage_is_refused(tmp_path, passphrase):
    keys, path = Keys(passphrase), tmp_path / "quiz.sec"
    storage.write(path, write_bank(tmp_path, BANK).read_bytes(), keys)
    (tmp_path / "quiz.txt").unlink()
    course = Course(path, keys=keys)
    course.add_sittings(SITTINGS)
    run(course)
    assert Course(path, keys=keys).bank != BANK
    assert all(data.startswith(storage.MAGIC) for data in files(course).values() if data)
    undo(course)
    assert Course(path, keys=keys).bank == BANK
    lines = course.history.path.read_bytes().splitlines(keepends=True)
    course.history.path.write_bytes(b"".join(lines[:5] + lines[6:]))
    with pytest.raises(UcatError, match=r"(?s)damaged.*ucat repair"):
        preview(course)


@pytest.mark.parametrize("size", [0, 4])
def test_too_few_sittings_are_refused(tmp_path, size):
    with pytest.raises(UcatError, match=f"has {size} finished sittings"):
        preview(course_of(tmp_path, BANK, SITTINGS[:size]))


def test_another_banks_history_is_refused(course, tmp_path):
    other = Bank(tuple(replace(q, text=f"Other {q.id}?", options=tuple("VWXYZ")) for q in BANK))
    with pytest.raises(AnotherBank):
        preview(Course(write_bank(tmp_path, other, "other.txt"), course.history.path))


@pytest.mark.parametrize("method", Method)
def test_a_fit_that_did_not_settle_is_never_written(course, monkeypatch, method):
    monkeypatch.setattr(optimising, "MAX_ITERATIONS", 1)
    before, found = files(course), preview(course, method)
    assert not found.converged
    with pytest.raises(UcatError, match="didn't settle"):
        accept(course, found)
    assert files(course) == before
