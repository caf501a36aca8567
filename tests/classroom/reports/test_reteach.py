from dataclasses import replace

import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at, course_of
from ucat.measurement.models import Items

pytestmark = pytest.mark.usefixtures("no_sync")


def test_the_weak_topic_is_the_same_after_recalibrating(tmp_path, ucat):
    random = np.random.default_rng(3)
    rated, topic = np.repeat(np.linspace(-2, 2, 20), 3), np.tile([0, 1, 2], 20)
    bank, names = bank_at(rated), ["Rivers", "Maps", "Cities"]
    bank = bank.with_questions(replace(q, topic=names[t]) for q, t in zip(bank, topic, strict=True))
    true, abilities = rated + 1.2 * (topic == 1), random.normal(size=90)
    chances = 0.2 + 0.8 / (1 + np.exp(true - abilities[:, None]))
    expected = {name: 100 * chances[:, topic == n].mean() for n, name in enumerate(names)}
    sittings = adaptive_class(bank, Items(true, c=np.full(60, 0.2)), abilities, random)
    course = course_of(tmp_path, bank, sittings)

    for _ in ("before", "after"):
        topics = ucat("report", course.path, "--json").json["topics"]
        assert {each["topic"]: each["percent"] for each in topics} == pytest.approx(expected, abs=6)
        assert "Weakest first: Maps" in ucat("report", course.path).out
        assert ucat("recalibrate", course.path, "--yes").code == 0
