"""Makes the starter from a built Memento10k: weights and aggregates, and nothing of any video.

Run it with `make starter`.
"""

import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from core.errors import UserError
from core.limits import MIN_VIDEOS
from core.models.lexicon import lexicon_terms, word_space
from core.models.topics import TopicModel
from core.progress import silent
from core.store.built import BuiltDataset
from core.store.cache import STARTER_FOLDER, Cache
from core.store.entries import Content, write_entry
from core.store.files import unfinished_beside
from core.store.manifest import ENTRIES, Manifest, run_slot, write_manifest
from core.store.runs import StoredRun
from core.text.counts import count_terms
from core.text.vectors import DEFAULT_SHARES, english_words
from precompute.embeddings import embed

EXAMPLES = Path(__file__).with_name("examples.txt")
MODELS = [("lexicon", "short"), ("explainable", "short"), ("explainable", "short_norm")]
MOST_BYTES = 6_000_000


def make_starter(cache: Path, dataset: str = "memento10k") -> None:
    built = Cache.locate(cache).open(dataset)
    examples = EXAMPLES.read_text(encoding="utf-8").splitlines()
    for name, target in MODELS:
        built.model(name, target)
    topics = built.entry("topics")
    main_topics = TopicModel.load(topics).mix_of(examples).argmax(axis=1)
    facts = built.facts | {"title": "Memento10k", "notes": [], "media_folder": ""}
    contents = {
        "data": Content(
            facts, {"examples": pd.DataFrame({"caption": examples, "topic": main_topics})}
        ),
        "topics": Content(
            topics.facts,
            {name: topics.table(name) for name in ("topics", "words")},
            {"model": topics.arrays("model")},
        ),
        "alternatives": Content(tables={"alternatives": _alternatives(Cache.locate(cache), built)}),
        "surprise": _surprise(built.run("perplexity").facts["models"][0], examples),
    }
    for target in built.targets:
        contents[f"effects/{target}"] = Content(
            tables={"effects": built.entry(f"effects/{target}").table("effects")}
        )
    for run in built.runs:
        contents[run_slot(run.name, run.target)] = _aggregate(run)

    draft = unfinished_beside(STARTER_FOLDER)
    keys = {slot: slot.replace("/", "-") for slot in contents}
    for slot, content in contents.items():
        write_entry(draft / ENTRIES / keys[slot], slot, {}, content)
    write_manifest(draft, Manifest(keys))
    if (size := sum(file.stat().st_size for file in draft.rglob("*.*"))) > MOST_BYTES:
        shutil.rmtree(draft)
        raise UserError(f"The starter would take {size:,} bytes; the limit is {MOST_BYTES:,}.")
    shutil.rmtree(STARTER_FOLDER, ignore_errors=True)
    draft.rename(STARTER_FOLDER)


def _aggregate(run: StoredRun) -> Content:
    replicates = {split: values.astype(np.float32) for split, values in run.replicates.items()}
    if (run.name, run.target) not in MODELS:
        facts = {name: value for name, value in run.facts.items() if name != "calibrations"}
        return Content(facts, arrays={"replicates": replicates})
    terms = run.terms.copy()
    for fold in [
        str(name).removeprefix("videos_") for name in terms if str(name).startswith("videos_")
    ]:
        terms[f"weight_{fold}"] = terms[f"weight_{fold}"].where(
            terms[f"videos_{fold}"] >= MIN_VIDEOS
        )
        terms = terms.drop(columns=[f"videos_{fold}", f"idf_{fold}"])
    terms["videos"] = terms["videos"].where(terms["videos"] >= MIN_VIDEOS)
    terms = terms.astype(dict.fromkeys(terms.select_dtypes(float), np.float32))
    facts = run.facts | {"calibrations": {"full": run.facts["calibrations"]["full"]}}
    return Content(facts, {"terms": terms}, {"replicates": replicates})


def _alternatives(cache: Cache, built: BuiltDataset) -> pd.DataFrame:
    from precompute.alternatives import find_alternatives

    captions = [
        built.dataset.captions[row] for row in np.flatnonzero(built.dataset.in_split("train"))
    ]
    counts, is_english = lexicon_terms(count_terms(captions), english_words())
    counts = counts.restricted(is_english)
    blocks = [embed(cache.root, model, counts.terms, None, silent) for model in DEFAULT_SHARES]
    used = counts.videos_with(np.arange(len(captions))) > 0
    return find_alternatives(captions, counts, word_space(blocks, [0.65, 0.35], used))


def _surprise(model: str, examples: list[str]) -> Content:
    from core.neural.masked import load_masked_model

    rows = [asdict(load_masked_model(model).surprise(text)) for text in examples]
    return Content(tables={"examples": pd.DataFrame(rows)})


if __name__ == "__main__":
    typer.run(make_starter)
