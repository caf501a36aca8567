"""Which answers can be put on one scale."""

from dataclasses import replace

import numpy as np

from ucat.errors import UcatError
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Ints
from ucat.text import count

_MAIN_SHARE = 0.8  # of the answers. Groups that hold the rest are strays, and are left out.
_FEW_STEPS = 12  # from a question, through a student, to another


class TooLittleData(UcatError):
    pass


class Unlinked(UcatError):
    pass


def linked(responses: Responses) -> Bools:
    """The answers of the main group of students, whom common questions join."""
    every_answer = np.ones(len(responses), dtype=bool)
    if _are_closely_linked(responses):
        return every_answer
    return _main_group(
        responses,
        _groups(responses, to_question=every_answer, to_student=every_answer),
        why_apart="with no questions in common, so their questions can't be compared. Give more "
        "tests, give the groups a few of the same questions, or keep a history for each.",
    )


def in_parts(responses: Responses) -> Responses:
    """With a population of its own for each group that shares no question with the others.

    The priors then keep each group's questions, on average, where they were. In one population,
    what a class learnt between two parts of the bank would be put down to their questions.
    """
    if not len(responses) or _are_closely_linked(responses):
        return responses
    every_answer = np.ones(len(responses), dtype=bool)
    group = _groups(responses, to_question=every_answer, to_student=every_answer)
    if responses.population is not None:
        group = group + (group.max() + 1) * responses.population[responses.student]
    population = np.zeros(responses.students, dtype=np.intp)
    population[responses.student] = np.unique(group, return_inverse=True)[1]
    return replace(responses, population=population)


def comparable(responses: Responses, top: Ints) -> Bools:
    """The answers for which joint maximum likelihood is finite.

    Points won lead from a student to a question, and points lost lead back. Everyone must be
    reachable from everyone, which also drops extreme students and questions until none is left.
    """
    won, lost = responses.score > 0, responses.score < top[responses.question]
    return _main_group(
        responses,
        _groups(responses, to_question=won, to_student=lost),
        why_apart="whose common questions one group always got right, or the other always wrong, "
        "so jmle can't tell how far apart they are. Use the marginal method.",
    )


def _are_closely_linked(responses: Responses) -> bool:
    """Whether a few steps from the commonest question reach every student, as they usually do.

    It only spares the search for groups, which takes several times as long.
    """
    if not len(responses):
        return False
    times_asked = np.bincount(responses.question)
    reached = responses.question == times_asked.argmax()  # answers
    for _ in range(_FEW_STEPS):
        for shared, size in (
            (responses.student, responses.students),
            (responses.question, len(times_asked)),
        ):
            is_reached = np.zeros(size, dtype=bool)
            is_reached[shared[reached]] = True
            reached = is_reached[shared]
            if reached.all():
                return True
    return False


def _groups(responses: Responses, *, to_question: Bools, to_student: Bools) -> Ints:
    """Each answer's group, or −1 if its student and its question are in different ones.

    The groups are the strong components of a graph whose vertices are the students, then the
    questions. An answer is an edge `to_question`, an edge `to_student`, or both.
    """
    from scipy.sparse import csgraph, csr_array  # slow to load

    student, question = responses.student, responses.question + responses.students
    tails = np.concatenate([student[to_question], question[to_student]], dtype=np.int32)
    heads = np.concatenate([question[to_question], student[to_student]], dtype=np.int32)
    size = int(question.max(initial=0)) + 1
    graph = csr_array((np.ones(len(tails), dtype=bool), (tails, heads)), shape=(size, size))
    _, label = csgraph.connected_components(graph, connection="strong")
    return np.where(label[student] == label[question], label[student], -1).astype(np.intp)


def _main_group(responses: Responses, group: Ints, *, why_apart: str) -> Bools:
    sizes = np.bincount(group[group >= 0])
    if not sizes.any():
        raise TooLittleData(
            "There is too little to go on: no questions were answered both rightly and wrongly "
            "by students with mixed results. Give more tests first."
        )
    if sizes.max() < _MAIN_SHARE * sizes.sum():
        first, second = (_describe(responses.only(group == g)) for g in np.argsort(-sizes)[:2])
        raise Unlinked(
            f"The sittings fall into {np.count_nonzero(sizes):,} groups {why_apart} "
            f"The largest has {first}; the next has {second}."
        )
    main: Bools = group == sizes.argmax()
    return main


def _describe(group: Responses) -> str:
    sittings, questions = len(np.unique(group.student)), len(np.unique(group.question))
    return f"{count(sittings, 'sitting')} on {count(questions, 'question')}"
