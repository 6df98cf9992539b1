"""Builds every run that can be measured, and rewrites the tables of docs/results.md."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from benchmarks import chances, run_words
from benchmarks.measuring import build_dataset, scratch_cache, write_table
from benchmarks.result_cells import cell
from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.evaluation.findings import Review
from core.evaluation.mean_differences import measure_mean_differences
from core.evaluation.metrics import correlate
from core.explain.score_format import PERCENT
from core.explain.wording import errors_sentence
from core.neural.pinning import find_checkpoint
from core.paper.review import review
from core.planning.requests import BuildOptions
from core.progress import silent
from core.queries.loading import load_explainer
from core.render.paper import figures, is_difference
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.text.counts import count_terms, lemma_uses
from core.text.english import lemmas_of
from precompute.stages.perplexity import measure_surprise
from tools.starter_recipe import build_all

PAGE = "results.md"
LEADING = {
    "explainable": "The paper's run 1",
    "fusion-tva": "Run 2",
    "fusion-tv": "Run 3",
    "perplexity": "Run 4",
    "fusion-text@memento10k+trecvid": "Run 5, on text alone",
    "lexicon": "Our exact model with no torch",
    "contextual": "Our exact model",
    "semantic": "Our black box",
    "blend": "Our best",
}
COLUMNS = [
    ("memento10k", "short", "oof"),
    ("memento10k", "short", "dev"),
    ("trecvid", "short", "oof"),
    ("trecvid", "short", "dev"),
    ("trecvid", "long", "oof"),
    ("sentences", "score", "oof"),
]
Datasets = dict[str, BuiltDataset]


def main(
    memento: Path,
    predictions: Path,
    cache: Path,
    glove: Path | None = None,
    tables_only: bool = False,
) -> None:
    """Builds every run, and rewrites the tables of docs/results.md.

    `glove` is a text file of 50-d GloVe vectors. Without it, that run is not built.
    """
    if not tables_only:
        build_all(cache, memento, predictions, glove)
    built = {
        name: Cache.locate(cache).open(name) for name in ("memento10k", "trecvid", "sentences")
    }
    header = [f"{name} `{target}` {split}" for name, target, split in COLUMNS]
    ranked = [*built["memento10k"].leaderboard()["run"], *built["trecvid"].leaderboard()["run"]]
    others = [
        name
        for name in dict.fromkeys(ranked)
        if name not in LEADING and not name.endswith("-with-dev")
    ]
    write_table(PAGE, "runs", ["Run", *header], [*_runs(built, LEADING), *_sizes(built)])
    write_table(PAGE, "ablations", ["Run", *header], _runs(built, others))
    header = ["Word model of", "Fidelity", "Stable terms", "Above zero", "Below zero"]
    write_table(PAGE, "words", header, run_words.words(built["memento10k"]))
    header = ["Run", "Partial correlation with human scores"]
    write_table(PAGE, "beyond", header, run_words.beyond_captions(built["memento10k"]))
    _write_review(review(Cache.locate(cache)))
    header = ["Data", "Run", "Captions", "Split", "Spearman", "Pairs right", "Coverage", "Slope"]
    write_table(PAGE, "calibration", header, _calibration(built))
    write_table(PAGE, "chances", chances.HEADER, chances.rows(built["memento10k"]))
    write_table(PAGE, "checks", ["Check", "Result"], _checks(built))


def _runs(built: Datasets, names: Iterable[str]) -> Iterator[list[str]]:
    columns = [
        {run.name: run.metrics.get(split) for run in built[name].runs_for(target)}
        for name, target, split in COLUMNS
    ]
    for run in names:
        label = f"{LEADING[run]}: `{run}`" if run in LEADING else f"`{run}`"
        yield [label, *(cell(column.get(run)) for column in columns)]


def _sizes(built: Datasets) -> Iterator[list[str]]:
    ceilings = [built[name].record.ceilings[target][split] for name, target, split in COLUMNS]
    yield ["Noise ceiling", *(f"{value:.2f}" if value else "" for value in ceilings)]
    sizes = [built[name].run("explainable", t).metrics[split].of for name, t, split in COLUMNS]
    yield ["Videos", *(f"{size:,}" for size in sizes)]


def _findings(found: Review) -> Iterator[list[str]]:
    for one in found.findings:
        ours = "{} [{}]".format(*figures(one.ours, is_difference(one.claim))) if one.ours else ""
        measure = one.ours.label if one.ours else one.lacking
        marks = [str(found.stand_ins.index(text) + 1) for text in one.stand_ins]
        paper, verdict = str(one.paper or ""), f"**{one.verdict}**"
        yield [one.claim.text, one.dataset, verdict, paper, ours, measure, ", ".join(sorted(marks))]


def _write_review(found: Review) -> None:
    header = ["Claim", "Data", "Verdict", "Paper", "Ours", "What ours is", "Stand-ins"]
    write_table(PAGE, "findings", header, _findings(found))
    stand_ins = ([str(number), text] for number, text in enumerate(found.stand_ins, 1))
    write_table(PAGE, "stand-ins", ["Stand-in", "Is"], stand_ins)
    shares = [
        [share.label, f"{share.value:.1%} [{share.low:.1%} to {share.high:.1%}]"]
        for share in found.explained.shares
    ]
    write_table(PAGE, "variance", ["Part", "Share of the variance"], shares)
    assert found.explained.errors
    sentence = errors_sentence("`contextual`", found.explained.errors, PERCENT)
    write_table(PAGE, "failures", ["Where the word model fails"], [[sentence]])


def _calibration(built: Datasets) -> Iterator[list[str]]:
    """Yields the table rows on coverage and slope, by run and number of captions."""
    runs = [
        ("memento10k", "explainable"),
        ("memento10k", "semantic"),
        *((name, run) for name in built for run in ("contextual", "lexicon")),
    ]
    for name, run in runs:
        levels = load_explainer(built[name], built[name].run(run)).scoring.by_captions
        for captions in sorted({1, len(levels)}):
            for split, one in levels[captions - 1].items():
                spearman = cell(one) if captions < len(levels) else "as above"
                yield [
                    name,
                    f"`{run}`",
                    str(captions),
                    split,
                    spearman,
                    f"{one.pairs_right:.1%}",
                    f"{one.coverage:.1%}",
                    f"{one.slope:.2f}",
                ]


def _perplexity_agreement(built: BuiltDataset) -> str:
    cache, options = built.folder.parent.parent, BuildOptions(max_videos=100)

    def surprise(model: str) -> Floats:
        videos = measure_surprise(
            cache, built.require_items().dataset, find_checkpoint(model), options, silent
        )
        return videos["surprise"].to_numpy()

    large, base = surprise("roberta-large"), surprise("roberta-base")
    figures, _ = correlate(large, base, np.arange(len(large)), None)
    return f"Spearman {cell(figures)} between the two, on {figures.n} videos"


def _stable_lemmas(terms: pd.DataFrame, dataset: VideoDataset) -> str:
    """Counts the stable single words, and those whose mean difference keeps its sign on dev."""
    words = terms[terms["lead"].notna() & ~terms["term"].str.contains(" ")]
    lemmas = words.groupby(np.array(lemmas_of(words["term"].tolist())))[["stable", "lead"]].first()
    stable, dev = lemmas[lemmas["stable"]], np.flatnonzero(dataset.in_split("dev"))
    uses = lemma_uses(count_terms([dataset.captions[row] for row in dev]), stable.index)
    on_dev = measure_mean_differences(uses, dataset.scores("short")[dev], dataset.units[dev])[
        "lead"
    ]
    agreeing = np.mean(on_dev * stable["lead"].to_numpy()[on_dev.index] > 0)
    return (
        f"{len(stable):,} of {len(lemmas):,}. Of the {len(on_dev)} with four dev videos, "
        f"{agreeing:.0%} have the same sign there."
    )


def _checks(built: Datasets) -> Iterator[list[str]]:
    """Yields the rows of the table of checks, such as stable lemmas on shuffled scores."""
    yield [
        "`roberta-large` against `roberta-base`, Memento10k",
        _perplexity_agreement(built["memento10k"]),
    ]
    trecvid, starter = built["trecvid"].require_items().dataset, built["memento10k"]
    train = np.flatnonzero(trecvid.in_split("train"))
    predicted = load_explainer(starter, starter.model()).model.predict(
        [trecvid.captions[row][0] for row in train]
    )
    transfer, _ = correlate(trecvid.scores("short")[train], predicted, trecvid.units[train], None)
    yield ["The starter on one caption of each TRECVid training video", cell(transfer)]
    dataset = starter.require_items().dataset
    for run in ("contextual", "lexicon", "explainable"):
        yield [
            f"Stable lemmas of `{run}`, Memento10k",
            _stable_lemmas(starter.run(run).terms, dataset),
        ]
    videos = dataset.videos[dataset.in_split("train")]
    shuffled = videos.assign(short=np.random.default_rng(0).permutation(videos["short"]))
    with scratch_cache(Cache(starter.folder.parent.parent)) as scratch:
        options = {"runs": "lexicon,explainable", "target": "short"}
        build_dataset(scratch, "noise", replace(dataset, videos=shuffled), **options)
        for control in scratch.open("noise").runs:
            yield [
                f"Stable terms of `{control.name}` on shuffled scores",
                f"{control.terms['stable'].sum()}; Spearman {cell(control.metrics['oof'])}",
            ]


if __name__ == "__main__":
    typer.run(main)
