"""The worked example of docs/concepts.md agrees with the starter, and with its own arithmetic."""

import re

import numpy as np
import onnxruntime
import pytest
from scipy.special import softmax

from core.models.contextual.network import load_tokenizer
from core.queries.loading import load_explainer
from tests.conftest import ROOT

PAGE = (ROOT / "docs/concepts.md").read_text("utf-8").partition("## Glossary")[0].replace("−", "-")
CAPTION = re.search(r'memlens score "(.*)"', PAGE)[1]
ROWS = [line.strip("| ").split(" | ") for line in re.findall(r"^\| [a-z].*", PAGE, re.MULTILINE)]
# Another kind of processor may round the network's 8-bit sums in another way.
CLOSE = 0.003


def shares_and_values(network, terms):
    """Runs the network by hand. Each word of the example is one word piece."""
    pieces = load_tokenizer(network.tokenizer_json).encode(CAPTION.removesuffix("."))
    session = onnxruntime.InferenceSession(network.graph)
    saliences, values = session.run(None, {"ids": np.array([pieces.ids])})
    places = [pieces.tokens.index(term) for term in terms]
    return softmax(saliences[0, places]), values[0, places, 0]


def test_every_number_of_the_worked_example(cache):
    starter = cache.open("starter")
    model = load_explainer(starter, starter.model())
    explanation = model.explain(CAPTION)
    words = [word for word in explanation.words if word.contribution]
    share, value, contribution = np.array([row[1:] for row in ROWS], float).T
    slope, average, added, score, low, high = map(float, re.findall(r"\*\*([\d.]+\d)\*\*", PAGE))

    assert [row[0] for row in ROWS] == [word.term for word in words]
    shares, values = shares_and_values(model.model.network, [word.term for word in words])
    assert share == pytest.approx(shares, abs=4 * CLOSE)
    assert value == pytest.approx(values, abs=4 * CLOSE)
    assert contribution == pytest.approx([word.contribution for word in words], abs=CLOSE)
    assert slope == pytest.approx(model.model.calibrations[0].scale, abs=5e-4)
    assert average == pytest.approx(explanation.baseline, abs=5e-5)
    found = explanation.score, explanation.low, explanation.high
    assert (score, low, high) == pytest.approx(found, abs=CLOSE)

    assert share.sum() == pytest.approx(1, abs=2e-3)
    assert contribution == pytest.approx(slope * share * value, abs=2e-4)
    assert (added, score) == pytest.approx(
        (abs(contribution.sum()), average + contribution.sum()), abs=3e-4
    )
