from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.marked import (
    level_sitting,
    whole_class,
)
from tests.support import make_bank
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.statistics.topics import stages, student_topics
from ucat.records import Bank, Measure

pytestmark = pytest.mark.usefixtures("no_sync")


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


def test_stages_start_nearest_the_students_level(tmp_path):
    bank = make_bank(5, 80, 120)
    report = make_report(course_of(tmp_path, bank, [level_sitting("Ann", "110", bank)]))
    found = stages(report.analysis, Measure(101.5, 7), 0)
    assert [[q.difficulty for q in stage] for stage in found] == [[90, 80], [100, 110], [120]]
