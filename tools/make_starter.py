"""Makes the starter, the pretrained models that ship, from Memento10k and TRECVid.

It holds weights and aggregates, and no data on any single video.

Run it with `make starter`.
"""

import shutil
from dataclasses import asdict, fields, replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import typer

from core.data.dataset import FOLDS
from core.errors import UserError
from core.files import unfinished_beside, when_free
from core.limits import MIN_VIDEOS
from core.models.calibration import FULL
from core.models.contextual.network import GRAPH_FILE, TOKENIZER_FILE
from core.neural.pinning import find_checkpoint
from core.paper import review
from core.paper.needs import Study
from core.queries.surrogates import Subject, surrogate_entry, surrogate_key
from core.store.built import BuiltDataset
from core.store.cache import STARTER_FOLDER, Cache
from core.store.entries import Content, write_entry
from core.store.manifest import ENTRIES, SURROGATES, Manifest, run_slot, write_manifest
from core.store.run_records import RunKind, RunRecord, StoredRun
from precompute.runs.outcome import Outcome
from precompute.stages.surrogates import explain_run
from tools.starter_recipe import IN_WORDS, MODELS

EXAMPLES = Path(__file__).with_name("examples.txt")
# With the English words and the words seen, 40 MB.
MAX_BYTES = 33_000_000


def make_starter(cache: Path, dataset: str = "memento10k") -> None:
    """Rewrites core/starter from the built data set."""
    built = Cache.locate(cache).open(dataset)
    examples = EXAMPLES.read_text(encoding="utf-8").splitlines()
    for name, target in MODELS:
        built.model(name, target)
    topics, main_topics = built.entry("topics"), built.topic_model.mix_of(examples).argmax(axis=1)
    record = replace(built.record, title="Memento10k", notes=[], media_folder="", has_videos=False)
    contents = {
        "data": Content(
            asdict(record), {"examples": pd.DataFrame({"caption": examples, "topic": main_topics})}
        ),
        "topics": Content(
            topics.facts,
            {name: topics.table(name) for name in ("topics", "words")},
            {"model": topics.arrays("model")},
        ),
        "surprise": _surprise(built.run("perplexity").models[0], examples),
    }
    copies = {Study.MEMENTO: built, Study.TRECVID: Cache.locate(cache).open("trecvid")}
    contents[review.SLOT] = Content(msgspec.to_builtins(review.to_ship(copies)))
    for target in built.targets:
        effects = built.entry(f"effects/{target}").table("effects")
        contents[f"effects/{target}"] = Content(tables={"effects": effects})
        tables = {split: built.attributes(target, split) for split in ("train", "dev")}
        contents[f"attributes/{target}"] = Content(tables=tables)
    contents["scenes"], gaps = (
        Content(built.entry("scenes").facts),
        built.entry("wording").facts["gaps"],
    )
    kept = [built.run(*pair) for pair in MODELS]
    contents["wording"] = Content({"gaps": {_key(r.entry.slot): gaps[r.entry.key] for r in kept}})
    for run in built.runs:
        contents[run_slot(run.name, run.target)] = _aggregate(run).content()

    draft = unfinished_beside(STARTER_FOLDER)
    keys = {slot: _key(slot) for slot in contents}
    for slot, content in contents.items():
        write_entry(draft / ENTRIES / keys[slot], slot, {}, content)
    for subject in subjects(built):
        _copy_surrogate(built, subject, draft, keys)
    write_manifest(draft, Manifest(keys))
    if (size := sum(file.stat().st_size for file in draft.rglob("*.*"))) > MAX_BYTES:
        shutil.rmtree(draft)
        raise UserError(f"The starter would take {size:,} bytes; the limit is {MAX_BYTES:,}.")
    shutil.rmtree(STARTER_FOLDER, ignore_errors=True)
    when_free(lambda: draft.rename(STARTER_FOLDER))


def _key(slot: str) -> str:
    return slot.replace("/", "-")


def subjects(built: BuiltDataset) -> list[Subject]:
    """Lists the starter's surrogates: the authors' video model, and the best text model."""
    video, text = (built.run(name, "short") for name in IN_WORDS)
    return [Subject(video), Subject(video, "errors"), Subject(video, against=text), Subject(text)]


def _copy_surrogate(
    built: BuiltDataset, subject: Subject, draft: Path, keys: dict[str, str]
) -> None:
    terms = explain_run(built, subject).terms
    # Three digits are more than a surrogate's accuracy needs, and they compress to half the size.
    terms = _for_release(terms.astype(dict.fromkeys(terms.select_dtypes(float), np.float16)))
    if subject.of == "errors" or subject.against:  # These are only listed, and never score text.
        terms = terms[terms["videos"].notna()]
    content = Content(surrogate_entry(built, subject).facts, {"terms": terms})
    key = surrogate_key([keys[run.entry.slot] for run in subject.runs], subject.of)
    write_entry(draft / SURROGATES / key, subject.of, {}, content)


def _for_release(terms: pd.DataFrame) -> pd.DataFrame:
    """Returns the terms with no count below four, and with weights in single precision."""
    terms = terms.assign(videos=terms["videos"].where(terms["videos"] >= MIN_VIDEOS))
    return terms.astype(dict.fromkeys(terms.select_dtypes(float), np.float32))


def _without_folder(model: str) -> str:
    """Returns a model's name on the hub, or only the file name of a local one."""
    return Path(model).name if Path(model).is_absolute() else model


def _aggregate(run: StoredRun) -> Outcome:
    """Returns a run as the starter ships it, with nothing on any single video."""
    record = RunRecord(**{part.name: getattr(run, part.name) for part in fields(RunRecord)})
    record = replace(
        record,
        models=list(map(_without_folder, record.models)),
        encoders=[
            replace(
                one, checkpoint=replace(one.checkpoint, name=_without_folder(one.checkpoint.name))
            )
            for one in record.encoders
        ],
    )
    replicates = {split: values.astype(np.float32) for split, values in run.replicates.items()}
    outcome = Outcome(record, arrays={"replicates": replicates})
    if not run.scoring:
        return outcome
    if (run.name, run.target) not in MODELS:
        scoring = replace(run.scoring, calibrations={})
        return outcome.recording(
            kind=RunKind.PREDICTIONS, scoring=scoring, arithmetic=None, contextual=None
        )
    terms = run.terms.copy()
    for fold in range(FOLDS):
        common = terms.pop(f"videos_{fold}") >= MIN_VIDEOS
        terms[f"weight_{fold}"] = terms[f"weight_{fold}"].where(common)
        terms = terms.drop(columns=f"idf_{fold}", errors="ignore")
    scoring = replace(run.scoring, calibrations={FULL: run.scoring.calibrations[FULL]})
    if run.contextual:
        outcome.files.update({name: run.entry.file(name) for name in (GRAPH_FILE, TOKENIZER_FILE)})
    return outcome.recording(scoring=scoring).storing(terms=_for_release(terms))


def _surprise(model: str, examples: list[str]) -> Content:
    from core.neural.masked import load_masked_model

    masked = load_masked_model(find_checkpoint(model, bulk=False))
    rows = [asdict(masked.surprise(text)) for text in examples]
    return Content(tables={"examples": pd.DataFrame(rows)})


if __name__ == "__main__":
    typer.run(make_starter)
