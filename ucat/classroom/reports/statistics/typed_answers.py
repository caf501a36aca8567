"""What students typed for each question, grouped, and a wrong answer that may be right."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ucat import typed
from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.files.history.coded import Coded
from ucat.measurement.models import Floats
from ucat.records import Question
from ucat.units import to_logits, to_units

_FEWEST = 3  # students, for their answer to be pointed out
_EVIDENCE = math.log(30)
_FEWEST_FOR_MOST = 5
_SHORTFALL = 0.25  # of the right answers that the question's rating leads one to expect


@dataclass(frozen=True, kw_only=True)
class TypedGroup:
    """Answers that mean the same, such as 0.5 and 1/2."""

    text: str  # as it was most often typed
    times: int
    right: bool
    ability: float  # these students' mean in units, going by their other answers
    likely: bool = False  # marked wrong, but it looks like a right answer


def typed_groups(analysis: ClassAnalysis) -> dict[int, list[TypedGroup]]:
    """By the question's position in the bank. The commonest answer comes first."""
    answers, questions = analysis.answers, analysis.bank.questions
    is_typed = np.array([question.is_typed for question in questions], dtype=bool)
    if not is_typed.any():
        return {}
    given = np.flatnonzero(is_typed[answers.question] & answers.recorded.where(attrgetter("typed")))
    given = given[np.argsort(answers.question[given], kind="stable")]
    texts, ability = answers.recorded.map(attrgetter("typed")), analysis.leave_one_out.ability
    positions, firsts = np.unique(answers.question[given], return_index=True)
    return {
        position: grouped(
            questions[position],
            Coded(texts.values, texts.codes[indexes]).tolist(),
            ability[indexes].astype(float),
        )
        for position, indexes in zip(positions.tolist(), np.split(given, firsts)[1:], strict=True)
    }


def grouped(question: Question, texts: Sequence[str], abilities: Floats) -> list[TypedGroup]:
    """`abilities` are in logits.

    A wrong answer is likely right if those who gave it are as strong as right answerers would be.
    With P the chance of a right answer and P̄ its mean, each student adds logit P − logit P̄ to the
    log odds of that. It is also likely if most gave it, and the key's answer hardly came.
    """
    meanings = {text: typed.meaning(question, text) for text in set(texts)}
    members = defaultdict(list)
    for index, text in enumerate(texts):
        members[meanings[text]].append(index)
    is_right = {key: typed.is_right(question, texts[each[0]]) for key, each in members.items()}

    log_odds = np.clip(abilities - to_logits(question.difficulty), -8, 8)
    mean_chance = float(np.mean(1 / (1 + np.exp(-log_odds))))
    evidence = log_odds - math.log(mean_chance / (1 - mean_chance))
    right_answers = sum(len(each) for key, each in members.items() if is_right[key])
    key_hardly_came = right_answers < _SHORTFALL * mean_chance * len(texts)

    groups = []
    for key, each in members.items():
        strong = len(each) >= _FEWEST and bool(evidence[each].sum() > _EVIDENCE)
        most = len(each) >= _FEWEST_FOR_MOST and 2 * len(each) > len(texts) and key_hardly_came
        groups.append(
            TypedGroup(
                text=Counter(texts[index] for index in each).most_common(1)[0][0],
                times=len(each),
                right=is_right[key],
                ability=to_units(float(abilities[each].mean())),
                likely=not is_right[key] and (strong or most),
            )
        )
    return sorted(groups, key=lambda group: (-group.times, group.text))
