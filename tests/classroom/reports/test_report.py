from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.classes import course_of
from tests.marked import LEVEL, changed, level_sitting, marks, miskeyed_course, whole_class
from tests.support import key_of, make_bank, make_sitting
from ucat.classroom import recalibration
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports import along, details, overview, promotion
from ucat.classroom.reports.report import advice_after_mending, make_report
from ucat.classroom.reports.topics import stages, student_topics
from ucat.classroom.results.keys import mend_key
from ucat.errors import UcatError
from ucat.records import Bank, Ended, Measure, Role

pytestmark = pytest.mark.usefixtures("no_sync")


def _flags(report):
    return {row.question.id: list(row.flags) for row in report.questions if row.flags}


def _words(blocks):
    return " ".join(getattr(block, "text", str(block)) for block in blocks)


def test_a_wrong_key_is_found_before_and_after_recalibrating_with_it(tmp_path):
    course = miskeyed_course(tmp_path)
    for _ in range(2):
        report = make_report(course)
        assert _flags(report) == {8: ["wrong key"]}
        assert 'choose "Choice d8" (4), but the key says "Choice e8" (5).' in _words(
            overview.summary(report, UNITS)
        )
        recalibration.accept(course, recalibration.preview(course))
    assert course.bank[8].difficulty > 108
    mend_key(course, course.bank[8], 4)
    report = make_report(course)
    assert _flags(report) == {}
    assert advice_after_mending(report, report.questions[7]).startswith("Recalibrate now")


def test_a_misrated_question_is_displaced_and_not_flagged(tmp_path):
    bank = make_bank(15, 85, 115)
    sittings = whole_class(bank, 100, lambda student, question: 20 * (question == 8))
    report = make_report(course_of(tmp_path, bank, sittings))
    assert _flags(report) == {}
    assert [row.question.id for row in report.questions if row.displaced] == [8]


def test_drift_goes_by_date_and_groups_by_the_file(tmp_path):
    def harder(student, question):
        return {5: 25 * (student >= 100), 9: 25 * (student % 2)}.get(question, 0)

    bank = make_bank(15, 90, 105)
    sittings = [
        replace(sitting, date=datetime.fromtimestamp(1e9 + n, UTC))
        for n, sitting in enumerate(whole_class(bank, 200, harder))
    ]
    report = make_report(course_of(tmp_path, bank, sittings[::-1]))
    rows = [f"{n};{('Even', 'Odd', 'even ', 'ODD')[n % 4]};student  {n}" for n in range(198)]
    (tmp_path / "g.csv").write_text("\n".join(["Year 7", "No;Group;Pupil", *rows]), "utf-16")
    report.compare_groups(tmp_path / "g.csv")
    assert _flags(report) == {5: ["drift"], 9: ["dif"]}
    assert report.questions[4].flags["drift"] == "has become harder over time"
    assert report.questions[8].dif["Odd"].size == pytest.approx(25, abs=8)
    assert report.comparison.sizes == {"Even": 99, "Odd": 99}
    assert report.comparison.ungrouped == ["Student 199", "Student 198"]


def test_the_rows_of_one_paper_are_not_earlier_and_later(tmp_path):
    bank, days = make_bank(6, 95, 105), (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 6))
    sittings = [replace(s, ended=Ended.PAPER) for s in whole_class(bank, 40)]
    course = course_of(tmp_path, bank)
    for day, paper, compared in zip(days, (sittings[:30], sittings[30:]), (0, 6), strict=True):
        course.add_sittings(replace(sitting, date=day) for sitting in paper)
        assert sum(row.drift is not None for row in make_report(course).questions) == compared


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Cy,A\nDi,B", "no name here"),
        ("Ann,A\nBen,A", "2 to 20 groups"),
        ("Ann,A,x\nBen,B,y", "which column"),
        ("Ann,A\nBen,B\nann,B", r"g.csv:3: ann is in two groups"),
    ],
)
def test_a_faulty_file_of_groups_is_explained(tmp_path, text, message):
    sittings = [level_sitting(name, "1010") for name in ("Ann", "Ben")]
    (tmp_path / "g.csv").write_text(text, "utf-8")
    with pytest.raises(UcatError, match=message):
        make_report(course_of(tmp_path, LEVEL, sittings)).compare_groups(tmp_path / "g.csv")


def test_growth_is_since_the_last_analysed_sitting_by_date(tmp_path):
    def sitting(name, day, ability, se, **fields):
        date, measure = datetime(2026, 1, day, tzinfo=UTC), Measure(ability, se)
        return level_sitting(name, "1010", id=str(day), date=date, measure=measure, **fields)

    sittings = [
        sitting("ANN", 9, 112, 4),
        sitting("Ann", 1, 100, 3),
        sitting("Ann", 5, 60, 3, left_out=True),
    ]
    report = make_report(course_of(tmp_path, LEVEL, sittings))
    growth, *others = (row.growth for row in report.sittings)
    assert (growth.size, growth.se, growth.clear, others) == (12, 5, True, [None, None])
    assert report.questions[0].asked == 2


def test_odd_sittings_are_flagged_but_a_paper_has_no_order(tmp_path):
    bank = make_bank(20, 100, 100)
    fading = level_sitting("Fading", "1" * 10 + "0" * 10, bank)
    sittings = [
        level_sitting("Steady", "10" * 10, bank),
        fading,
        replace(fading, id="p", ended=Ended.PAPER),
        level_sitting("Quick", "10" * 10, bank, seconds=(0.1,) * 20),
    ]
    rows = make_report(course_of(tmp_path, bank, sittings)).sittings
    assert [list(row.flags) for row in rows] == [[], ["cusum"], [], ["off-test"]]
    assert rows[1].flags["cusum"] == "did much worse after about 10 answers"


def test_hard_ones_right_and_easy_ones_wrong_is_misfit(tmp_path):
    bank = make_bank(10, 80, 120)
    sittings = [level_sitting("Up", "0000011111", bank), level_sitting("Ok", "1111010000", bank)]
    rows = make_report(course_of(tmp_path, bank, sittings)).sittings
    assert ["misfit" in row.flags for row in rows] == [True, False]


def test_a_topic_stands_out_only_on_enough_answers(tmp_path):
    questions = make_bank(24, 100, 100).questions
    bank = Bank(tuple(replace(q, topic=("Sea", "Land")[q.id % 2]) for q in questions))
    sittings = [level_sitting("Long", "10" * 12, bank), level_sitting("Short", "1010", bank)]
    analysis = make_report(course_of(tmp_path, bank, sittings)).analysis
    long, short = ({t.topic: t for t in student_topics(analysis, n)} for n in (0, 1))
    assert (long["Land"].side, long["Sea"].side, long["Land"].score) == (1, -1, 12)
    assert (short["Land"].side, short["Sea"].side) == (0, 0)
    # Warm's estimate for 2 of 2 is ln(2.5 / 0.5), and its range is wide.
    assert short["Land"].measure.ability == pytest.approx(116.09, abs=0.01)
    assert short["Land"].measure.low < 100


def test_the_class_is_weak_where_the_questions_prove_hard(tmp_path):
    bank = Bank(tuple(replace(q, topic=f"T{q.id % 4}") for q in make_bank(60, 90, 110).questions))
    sittings = whole_class(bank, 40, lambda student, question: 15 * (question % 4 == 1))
    topics = make_report(course_of(tmp_path, bank, sittings)).topics
    assert {row.topic: row.side for row in topics} == {"T1": -1, "T2": 0, "T3": 0, "T0": 0}


def test_a_students_own_answers_overrule_the_stages(tmp_path):
    bank = make_bank(5, 80, 120)
    report = make_report(course_of(tmp_path, bank, [level_sitting("Ann", "01101", bank)]))
    found = stages(report.analysis, Measure(101.5, 7), 0)
    assert [sorted(q.id for q in stage) for stage in found] == [[2], [1, 3, 4, 5], []]


def test_stages_the_map_and_precision(tmp_path):
    report = make_report(course_of(tmp_path, make_bank(5, 80, 120)))
    found = stages(report.analysis, Measure(101.5, 7), 0)
    assert [[q.difficulty for q in stage] for stage in found] == [[90, 80], [100, 110], [120]]
    levels = along.item_map(report.analysis.arrays, [99.6, 104, 131], 8)
    assert [level[0::2] for level in levels] == [
        (130, 1),
        (120, 0),
        (110, 0),
        (100, 2),
        (90, 0),
        (80, 0),
    ]
    assert [level.questions for level in levels] == [0, 1, 1, 1, 1, 1]
    found = along.precision(make_report(course_of(tmp_path / "b", LEVEL)).analysis.arrays, [], 4)
    middle = found.levels.index(100)
    assert (found.best[middle], found.whole_bank[middle]) == pytest.approx((10, 10 / 3**0.5))


def _with_pretest(bank, students):
    bank = changed(bank, 8, pretest=True)
    sittings = whole_class(bank, students, lambda student, question: 10 * (question == 8))
    for n, sitting in enumerate(sittings):
        answers = [replace(a, role=Role.PRETEST) if a.id == 8 else a for a in sitting.answers]
        sittings[n] = replace(sitting, answers=tuple(answers))
    return bank, sittings


def test_a_pretest_question_is_promoted_once_narrow_and_recalibrated(tmp_path):
    bank, sittings = _with_pretest(make_bank(15, 85, 115), 80)
    course = course_of(tmp_path, bank, sittings[:8])
    assert not make_report(course).questions[7].settled
    course.add_sittings(sittings[8:])
    report = make_report(course)
    assert report.questions[7].trial.ability == pytest.approx(110, abs=6)
    assert "to recalibrate, and then promote: 8." in _words(overview.summary(report, UNITS))
    assert promotion.promotable(report) == []
    recalibration.accept(course, recalibration.preview(course))
    before = course.bank
    promotion.promote(course, promotion.promotable(make_report(course)))
    assert course.reopened(None).bank == changed(before, 8, pretest=False)


def test_where_there_is_no_recalibration_promoting_sets_the_difficulty(tmp_path):
    course = course_of(tmp_path, *_with_pretest(make_bank(15, 85, 115, a=1.05), 80))
    promotion.promote(course, promotion.promotable(make_report(course)))
    question = course.reopened(None).bank[8]
    assert not question.pretest
    assert question.difficulty == pytest.approx(110, abs=6)
    assert question.earlier[0].difficulty == 100


def test_partial_credit_and_review_show_in_the_details(tmp_path):
    bank = changed(LEVEL, 1, scores=(1, 2, 0, 0, 0))
    sitting = make_sitting(bank, "Ann", marks("1100") | {1: 1})
    first, second, *rest = sitting.answers
    answers = (first, replace(second, first_choice=key_of(2) + 1), *rest)
    report = make_report(course_of(tmp_path, bank, [replace(sitting, answers=answers)]))
    blocks = list(details.whole_sitting(report, report.sittings[0], UNITS))
    assert "Changed in review: 1 answer, for +1 in score." in blocks
    assert "'1 of 2'" in _words(blocks)
    assert "'4→3'" in _words(blocks)
    assert "'2 points'" in _words(details.whole_question(report.questions[0], UNITS))
