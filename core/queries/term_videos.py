"""Finds the videos behind a term's evidence, by the same counting that measured that evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from core.text.counts import count_terms, lemma_uses
from core.text.english import lemma_of
from core.text.scan import Syntax
from core.text.search import videos_using


@dataclass(frozen=True)
class TermVideos:
    """The videos that are described with any form of a term.

    Attributes:
        forms: For each spelling that occurs, which videos use it. A video may use several.
        has_term: Which videos use any of them.
    """

    forms: dict[str, Mask]
    has_term: Mask


def videos_with_term(items: ItemData, term: str, syntax: Syntax) -> TermVideos:
    """Finds the videos, of any split, that use any inflection of `term`.

    A use does not count if `syntax` ignores it, as being negated or as categorising people.
    """
    captions = items.dataset.captions
    # The index narrows the videos down, so that only a few captions are read.
    may_have = [videos_using(items.index, word) for word in term.split()]
    rows = np.flatnonzero(np.all(may_have, axis=0)) if may_have else np.empty(0, int)
    has_term, forms = np.zeros(len(captions), bool), {}
    if len(rows):
        counts, lemma = count_terms([captions[row] for row in rows], syntax), lemma_of(term)
        has_term[rows] = lemma_uses(counts, pd.Index([lemma])).toarray()[:, 0]
        for column in np.flatnonzero(counts.lemmas == lemma).tolist():
            uses = counts.by_video[:, [column]].toarray()[:, 0] > 0
            forms[counts.terms[column]] = np.isin(np.arange(len(captions)), rows[uses])
    return TermVideos(forms, has_term)


def syntax_of(run: StoredRun) -> Syntax:
    """Returns how a word run reads captions, or for any other how its word model does."""
    if run.contextual:
        return run.contextual.syntax
    if run.arithmetic:
        return run.arithmetic.form.syntax
    return Syntax(negation=True, withholding=True, counts_names=True)
