"""Repeated, grouped and alike items give no signal where there is none."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.noise import DESIGNS, RUNS
from core.data.units import find_units
from core.evaluation.multiple_testing import subset_means
from core.explain.batches import NO_SKILL_FLAG
from core.queries.loading import load_explainer
from tests import synthetic
from tests.conftest import memlens, quick_build

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("design", DESIGNS)
def test_noise_gives_nothing_and_says_so(tmp_path, cache, design):
    DESIGNS[design](np.random.default_rng(100), 0).to_csv(tmp_path / "a.csv", index=False)
    built = quick_build(cache, "a", tmp_path / "a.csv", RUNS)
    for run in built.runs:
        assert run.metrics["oof"].ci_low < 0 < run.metrics["oof"].ci_high
        assert not run.terms["stable"].any()
    assert not built.entry("effects/score").table("effects")["clear"].any()
    assert (
        NO_SKILL_FLAG in load_explainer(built, built.model()).explain("A clown in a tunnel").flags
    )
    assert "Higher than" not in memlens(cache, "score", "A clown in a tunnel").out


@given(st.permutations(range(8)))
def test_items_that_read_alike_are_one_unit(order):
    alike = [
        "A red robot waves in the office",
        "the RED robot waves in an office!",
        "One red robot waves in the office",
        "In the office, a red robot waves (v2)",
    ]
    texts = [*alike, "A red goat eats", "Snow falls", "Rain falls on a barn", "Robots"]
    captions = [texts[position] for position in order] + [f"thing{n}" for n in range(40)]
    units = dict(zip(captions, find_units([[c] for c in captions], [""] * 48), strict=True))
    assert len({units[text] for text in alike}) == 1
    assert len(set(units.values())) == 45


def test_a_chain_of_alike_items_never_outgrows_a_fold():
    words = synthetic.THINGS + synthetic.PLACES + synthetic.ACTIONS + synthetic.FILLERS
    chain = [[" ".join(words[start : start + 6])] for start in range(36)]
    assert np.bincount(find_units(chain, [""] * 36)).max() <= 6


def test_copies_of_an_item_narrow_no_interval():
    values, inside = np.random.default_rng(0).normal(size=60), np.arange(60) < 20
    once = subset_means(values, [inside], np.arange(60), against_rest=True)
    copies = [np.repeat(part, 5) for part in (values, inside, np.arange(60))]
    often = subset_means(copies[0], [copies[1]], copies[2], against_rest=True)
    np.testing.assert_allclose(often[["low", "high"]], once[["low", "high"]])
