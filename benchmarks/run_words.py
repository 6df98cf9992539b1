"""Measures what the authors' video model predicts beyond the captions, by partial correlation."""

from collections.abc import Iterator

import numpy as np

from benchmarks.result_cells import cell
from core.arrays import Floats
from core.evaluation.correlation import ranks
from core.evaluation.metrics import correlate
from core.explain.term_lists import all_terms, headline_terms, leading_terms
from core.store.built import BuiltDataset
from precompute.stages.surrogates import explain_run
from tools.make_starter import subjects

LISTED = 8


def words(built: BuiltDataset) -> Iterator[list[str]]:
    for subject in subjects(built):
        model = explain_run(built, subject)
        terms, fidelity = headline_terms(all_terms(model.terms)), model.origin.fidelity
        assert fidelity
        stable = terms[terms["stable"]]
        listed = terms if stable.empty else stable
        yield [
            subject.description.capitalize(),
            f"{fidelity.value:.2f} [{fidelity.ci_low:.2f}, {fidelity.ci_high:.2f}]",
            f"{len(stable):,}",
            *(", ".join(leading_terms(listed, sign, LISTED)["term"]) for sign in (1, -1)),
        ]


def beyond_captions(built: BuiltDataset) -> Iterator[list[str]]:
    """Yields table rows of partial rank correlations, within folds."""
    dataset = built.require_items().dataset
    train = dataset.in_split("train")
    folds, units = dataset.folds[train], dataset.units[train]
    human = ranks(dataset.scores("short")[train], folds)
    runs = {
        name: ranks(built.run(name).predictions[train], folds)
        for name in ("authors-i3d", "semantic")
    }
    for one, other in (list(runs), list(runs)[::-1]):
        figures, _ = correlate(
            _apart(human, runs[other]), _apart(runs[one], runs[other]), units, folds
        )
        yield [f"`{one}`, with `{other}` held fixed", cell(figures)]


def _apart(values: Floats, fixed: Floats) -> Floats:
    return np.asarray(values - np.polyval(np.polyfit(fixed, values, 1), fixed))
