"""Fits and stores a run's surrogate word model, the first time that it is asked for."""

from dataclasses import asdict

from core.models.words.word_model import WordModel
from core.progress import Progress, silent
from core.store.built import BuiltDataset
from core.store.entries import Content, write_entry
from core.store.surrogates import Subject, SurrogateRecord, is_ready, load_in_words, surrogate_entry


def explain_run(built: BuiltDataset, subject: Subject, progress: Progress = silent) -> WordModel:
    """Returns the word model of `subject`. It is fitted and kept if the cache lacks it."""
    if not is_ready(built, subject):
        subject.check_explainable()
        from core.models.words.surrogate import fit_surrogate

        model = fit_surrogate(
            built.require_items().dataset, subject.values(built), subject.description, progress
        )
        fidelity, quantiles = model.origin.fidelity, model.origin.human_quantiles
        assert fidelity
        record = SurrogateRecord(fidelity, model.arithmetic, model.scoring, quantiles)
        inputs = {run.entry.slot: run.entry.key for run in subject.runs}
        content = Content(asdict(record), {"terms": model.terms})
        write_entry(surrogate_entry(built, subject).folder, subject.of, inputs, content)
    return load_in_words(built, subject)
