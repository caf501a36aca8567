import numpy as np
import pytest

from tests.recalibrated_world import replayed_percents
from tests.world import World, abilities
from ucat import api


def reference(shared, name, **options):
    return np.genfromtxt(shared / "reference" / f"{name}.csv", delimiter=",", **options)


def scores_of(shared, name):
    return reference(shared, name, skip_header=1)[:, 1:]


def bank_of(difficulties, guessing=1.0):
    options = ("a", "b", "c", "d")
    questions = (api.Question(n, "?", options, 1, float(d)) for n, d in enumerate(difficulties))
    return api.Bank(tuple(questions), guessing=guessing)


def test_no_prior_is_plain_marginal_likelihood(shared):
    scores, flat = scores_of(shared, "iqitems_scored"), bank_of([100] * 16)
    rasch, tam = (
        api.calibrate(flat, scores, prior=False),
        reference(shared, "iqitems_items", names=True),
    )
    assert [q.difficulty for q in rasch] == pytest.approx(100 + 10 * tam["mml_b_centred"], abs=0.01)
    assert rasch.guessing == 0
    sloped = api.calibrate(flat, scores, model="2pl", prior=False)
    mirt = reference(shared, "iqitems_2pl_items", names=True)
    assert [q.a for q in sloped] == pytest.approx(mirt["a_2pl"], abs=0.01)
    assert [q.difficulty for q in sloped] == pytest.approx(100 + 10 * mirt["b_2pl"], abs=0.1)


@pytest.mark.parametrize("model", ["guessing", "rasch", "2PL", "3pl", "1pl-ag"])
def test_a_calibrated_bank_can_be_used_even_with_a_question_never_asked(model):
    rng = np.random.default_rng(0)
    scores = World.drawn(0, size=12).scores(abilities(100, rng), rng).astype(float)
    scores[:, 3] = np.nan
    bank = api.calibrate(bank_of([100] * 12), scores, model=model)
    assert bank[3].difficulty == 100 and bank[3].range is None
    assert np.corrcoef(api.analyse(bank, scores).ability, np.nansum(scores, 1))[0, 1] > 0.9


def test_an_unknown_model_is_refused():
    with pytest.raises(api.UcatError, match="3pl or 1pl-ag, not '4pl'"):
        api.calibrate(bank_of([100, 100]), [[1, 0]], model="4pl")


@pytest.mark.parametrize(("name", "options"), [("medical_responses", 4), ("iqitems_scored", 6)])
def test_the_percent_is_near_the_real_total(shared, name, options):
    _, percent, real = replayed_percents(scores_of(shared, name), options)
    assert abs(np.mean(percent - real)) < 3


def test_measures_and_fit_agree_with_tam(shared):
    items, persons = (reference(shared, f"kct_{part}", names=True) for part in ("items", "persons"))
    asked, fitted = items["extreme"] == 0, persons["extreme"] == 0
    bank = bank_of(100 + 10 * items["jmle_b"][asked], guessing=0)
    found = api.analyse(bank, scores_of(shared, "kct_responses")[:, asked])
    assert ((found.bound == 0) == fitted).all()
    assert found.ability[fitted] == pytest.approx(
        100 + 10 * persons["jmle_theta"][fitted], abs=0.01
    )
    assert found.student_infit[fitted] == pytest.approx(persons["jmle_infit"][fitted], abs=0.002)
    assert found.question_outfit == pytest.approx(items["jmle_outfit"][asked], abs=0.002)


def test_discrimination_follows_r_mirts_slopes(shared):
    scores = scores_of(shared, "medical_responses")
    found = api.analyse(api.calibrate(bank_of([100] * 100), scores, model="rasch"), scores)
    slopes = reference(shared, "medical_2pl_items", names=True)["a_2pl"]
    assert np.corrcoef(found.discrimination, slopes)[0, 1] > 0.98
    assert np.abs(found.discrimination - slopes).mean() < 0.1


@pytest.mark.parametrize("things", [1, 2])
def test_a_second_thing_is_noticed(things):
    rng, world = np.random.default_rng(1), World.drawn(1, size=40)
    truth = abilities(500, rng)
    scores = world.scores(truth, rng)
    if things == 2:
        scores[:, 20:] = world.scores(abilities(500, rng), rng)[:, 20:]
    found = api.analyse(api.calibrate(bank_of(world.typed), scores), scores)
    assert found.measures_one_thing is (things == 1)
    if things == 1:
        true_share = np.corrcoef(found.ability, truth)[0, 1] ** 2
        assert found.reliability == pytest.approx(true_share, abs=0.05)


def test_a_student_with_no_answers_has_no_figures():
    found = api.analyse(bank_of([90, 100, 110]), [[1, np.nan, 0], [np.nan] * 3])
    assert np.isnan(found.ability).tolist() == [False, True] and found.reliability is None


def test_a_masked_score_is_one_that_was_not_asked():
    bank, scores = bank_of([90, 100, 110]), np.array([[1, 0, 0], [1, 1, 0]])
    hidden = np.array([[False, False, True], [False, False, False]])
    masked = api.analyse(bank, np.ma.array(scores, mask=hidden)).ability
    assert masked.tolist() == api.analyse(bank, np.where(hidden, np.nan, scores)).ability.tolist()
    assert masked[0] > api.analyse(bank, scores).ability[0]
