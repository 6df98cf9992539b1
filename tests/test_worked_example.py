"""The worked example of docs/concepts.md agrees with the starter, and with its own arithmetic."""

import re

import numpy as np
import pytest

from core.store.loading import load_model
from tests.conftest import ROOT

PAGE = (ROOT / "docs/concepts.md").read_text("utf-8").partition("## Glossary")[0].replace("−", "-")


def test_every_number_of_the_worked_example(cache):
    starter = cache.open("starter")
    model = load_model(starter, starter.model())
    explanation = model.explain(re.search(r'memlens score "(.*)"', PAGE)[1])
    rows = [
        line.strip("| ").split(" | ") for line in re.findall(r"^\| [a-z].*", PAGE, re.MULTILINE)
    ]
    salience, share, value, pairs, raw, contribution = np.array([r[1:] for r in rows], float).T
    total, floor, slope, average, added, score, low, high = map(
        float, re.findall(r"\*\*([\d.]+\d)\*\*", PAGE)
    )

    assert [row[0] for row in rows] == [word.term for word in explanation.words]
    columns = [model.columns[word.term] for word in explanation.words]
    assert salience == pytest.approx(model.weighting.salience[columns], abs=0.005)
    assert floor == pytest.approx(model.weighting.damping.floor, abs=0.005)
    assert value == pytest.approx(model.weights[columns], abs=5e-5)
    assert slope == pytest.approx(model.calibrations[0].scale, abs=5e-5)
    assert slope * pairs == pytest.approx(explanation.from_interactions, abs=1e-4)
    assert contribution == pytest.approx([w.contribution for w in explanation.words], abs=5e-5)
    assert (average, score) == pytest.approx((explanation.baseline, explanation.score), abs=5e-5)
    assert (low, high) == pytest.approx((explanation.low, explanation.high), abs=5e-4)

    assert total == pytest.approx(salience.sum(), abs=0.02)
    assert share == pytest.approx(salience / max(total, floor), abs=1e-3)
    assert raw == pytest.approx(share * value + pairs, abs=2e-4)
    assert contribution == pytest.approx(slope * raw, abs=2e-4)
    assert (added, score) == pytest.approx((contribution.sum(), average + added), abs=2e-4)
