"""Seeded sittings and simulations, run so that release 1.0.0 can run them too.

seeded-1.0.0.jsonl is what this script printed under that release:
`python -P tests/adaptive/seeded.py`, with ucat-rasch 1.0.0 installed.
"""

import json
from dataclasses import asdict

import numpy as np

from ucat import api
from ucat.adaptive.engine import Engine

NAMED = (
    "ucat halkitis wright missouri owen bayesian golden-section dichotomous-search z-score mastery"
)
SELECTIONS = "band nearest match quasi-match mfi mpwi mei mepv mepwi progressive randomesque"
ESTIMATES = "ucat halkitis mle wle map eap owen gsss dss zss"

# Each case's model, named design and changed keys.
CASES = {
    **{name: ("rasch", name, {}) for name in NAMED.split()},
    **{
        f"{select} on {model}": (model, "bayesian", {"select": select, "length": 6})
        for select in SELECTIONS.split()
        for model in ("rasch", "3pl")
    },
    **{
        f"{estimate} on 3pl": ("3pl", "ucat", {"select": "mfi", "estimate": estimate, "length": 6})
        for estimate in ESTIMATES.split()
    },
    **{model: (model, "ucat", {"max_length": 12}) for model in ("2pl", "1pl-ag", "partial credit")},
    "bayesian partial credit": ("partial credit", "bayesian", {}),
    "accelerated": ("2pl", "owen", {"select": "progressive", "acceleration": 2, "length": 8}),
    "own draw": ("2pl", "owen", {"select": "progressive", "draw_up_to": "own", "length": 8}),
    "exposure": ("rasch", "owen", {"max_exposure": 0.3, "length": 4}),
    "topics": ("topics", "ucat", {}),
    "shares": ("topics", "owen", {"shares": {"A": 50, "B": 20}, "length": 10}),
    "pretests": ("pretests", "owen", {"pretest": 3, "length": 6}),
    "warm-up": ("rasch", "ucat", {"warm_up": 2, "start": 110}),
    "success rate": ("rasch", "wright", {"success_rate": 70}),
    "success rate on 3pl": ("3pl", "bayesian", {"success_rate": 70, "length": 6}),
    "retake": ("rasch", "owen", {"start_from_last": True, "avoid_repeats": True, "length": 8}),
    "grades": ("rasch", "mastery", {"cuts": [90, 110], "max_length": 25}),
    "interval": ("2pl", "bayesian", {"cuts": [95], "max_length": 15}),
}
REVIEWED = ("ucat", "bayesian", "mastery", "pretests", "warm-up")


def bank_of(model):
    def fields(n):
        slope = 0.6 + n * 7 % 11 / 10
        return {
            "rasch": {},
            "2pl": {"a": slope},
            "3pl": {"a": slope, "c": n % 4 / 12},
            "1pl-ag": {"guess": -1.2, "omega": 0.2},
            "partial credit": {"scores": (2, 1, 0), "steps": (-4.0, 4.0)} if n % 3 else {},
            "topics": {"topic": "ABCD"[n % 4]},
            "pretests": {"pretest": n % 12 == 0, "retired": n % 17 == 0},
        }[model]

    # Some difficulties come twice, so that ties are broken.
    difficulties = [70 + n * 37 % 101 * 0.6 for n in range(120)]
    questions = (
        api.Question(n + 1, f"{n}?", ("a", "b", "c"), 1, difficulty, **fields(n))
        for n, difficulty in enumerate(difficulties)
    )
    return api.Bank(tuple(questions))


def points(question, ability):
    """A student who knows what is below their ability, but for some slips and lucky guesses."""
    knows = question.difficulty < ability + (question.id * 13 % 7 - 3) * 5
    return question.top_score if knows else question.id % 2 * (question.top_score - 1)


def sitting(bank, design, seed, ability):
    test, asked = api.Sitting(bank, design, seed=seed), []
    while question := test.question:
        asked.append(question.id)
        test.answer(points(question, ability))
    score = test.result()
    return [asked, test.ended, *asdict(score.measure).values(), score.decision, score.forced]


def simulation(bank, design):
    figures = asdict(api.simulate(bank, design, students=25, seed=3))
    groups = [
        [group["ability"], group["students"], group["rmse"]] for group in figures["along_scale"]
    ]
    overall = (
        "bias rmse mean_se coverage correlation mean_length sd_length usual_lengths mean_unscored"
        " success_rate max_exposure bank_usage bank_size correct_classification"
        " forced_classification mean_length_unforced sd_length_unforced ended topics"
    )
    return [*(figures[key] for key in overall.split()), groups]


def review(arrays, bank, design):
    """Fail every question, then put them all right in review. `api` has no review."""
    engine = Engine(arrays, design, [5])
    while engine.question[0] >= 0:
        engine.answer(0)
    engine.revise(np.ones_like(engine.answers()[2]))
    while engine.question[0] >= 0:
        engine.answer(points(bank.questions[engine.question[0]], 105))
    return [engine.answers()[0][0].tolist(), float(engine.ability[0]), int(engine.ended[0])]


def run(case, bank, design, arrays):
    """The case's results as a line of JSON."""
    results = {
        "case": case,
        "sittings": [sitting(bank, design, 1, 92), sitting(bank, design, 2**40, 113)],
        "simulation": simulation(bank, design),
        "review": review(arrays, bank, design) if case in REVIEWED else None,
    }
    rounded = json.loads(json.dumps(results), parse_float=lambda text: round(float(text), 5))
    return json.dumps(rounded, separators=(",", ":"))


if __name__ == "__main__":
    for case, (model, name, options) in CASES.items():
        bank = bank_of(model)
        arrays = api.Pool.from_questions(bank.questions)  # BankArrays, as 1.0.0 names it
        print(run(case, bank, api.load_design(name, **options), arrays))
