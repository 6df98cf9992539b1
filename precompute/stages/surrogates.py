"""Fits and stores a run's surrogate word model, the first time that it is asked for."""

from dataclasses import asdict

from core.explain.word_explainer import WordExplainer
from core.progress import Progress, silent
from core.queries.surrogates import (
    Subject,
    SurrogateRecord,
    is_ready,
    load_in_words,
    surrogate_entry,
)
from core.store.built import BuiltDataset
from core.store.entries import Content, write_entry


def explain_run(
    built: BuiltDataset, subject: Subject, progress: Progress = silent
) -> WordExplainer:
    """Returns the word model of `subject`. It is fitted and kept if the cache lacks it."""
    if not is_ready(built, subject):
        subject.check_explainable()
        from core.models.words.surrogate import fit_surrogate

        model, fidelity, quantiles = fit_surrogate(
            built.require_items().dataset, subject.values(built), subject.description, progress
        )
        record = SurrogateRecord(fidelity, model.arithmetic, model.scoring, quantiles)
        inputs = {run.entry.slot: run.entry.key for run in subject.runs}
        content = Content(asdict(record), {"terms": model.terms})
        write_entry(surrogate_entry(built, subject).folder, subject.of, inputs, content)
    return load_in_words(built, subject)
