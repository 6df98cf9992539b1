"""Builds every run that can be measured, and rewrites the tables of docs/results.md."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.measuring import write_table
from benchmarks.results_builds import build_all
from core.evaluation.comparison import compare
from core.evaluation.correlation import margin
from core.evaluation.metrics import Metrics
from core.explain.term_lists import all_terms, headline_terms
from core.models.calibration import pair_outcomes
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.store.loading import load_model
from precompute.build import build
from precompute.build_options import BuildOptions

PAGE = "results.md"
# On Memento10k's test set. The paper's text gives no other figure.
PAPER = {"fusion-tv": "0.658, its best run (early fusion)", "perplexity": "0.073"}
COLUMNS = [
    ("memento10k", "short", "oof"),
    ("memento10k", "short", "dev"),
    ("trecvid", "short", "oof"),
    ("trecvid", "short", "dev"),
    ("trecvid", "long", "oof"),
    ("sentences", "score", "oof"),
]
CONTRASTS = [
    ("Audio", "trecvid", "fusion-tva", "fusion-tv"),
    ("Audio", "trecvid", "authors-i3d-audio", "authors-i3d"),
    ("Audio", "memento10k", "authors-i3d-audio", "authors-i3d"),
    ("Combining", "trecvid", "fusion-text@memento10k+trecvid", "fusion-text"),
    ("Combining", "memento10k", "fusion-text@memento10k+trecvid", "fusion-text"),
    ("Perplexity", "trecvid", "perplexity", "explainable"),
    ("Perplexity", "memento10k", "perplexity", "explainable"),
    ("Lexicon", "memento10k", "lexicon", "explainable"),
    ("Lexicon", "memento10k", "lexicon", "semantic"),
]
Datasets = dict[str, BuiltDataset]


def main(memento: Path, predictions: Path, cache: Path, tables_only: bool = False) -> None:
    if not tables_only:
        build_all(cache, memento, predictions)
    built = {
        name: Cache.locate(cache).open(name) for name in ("memento10k", "trecvid", "sentences")
    }
    header = [f"{name} `{target}` {split}" for name, target, split in COLUMNS]
    write_table(PAGE, "runs", ["Run", *header, "Paper, Memento10k test"], _runs(built))
    write_table(
        PAGE, "contrasts", ["Question", "Data", "Difference", "n", "Spearman"], _contrasts(built)
    )
    header = ["Data", "Run", "Captions", "Split", "Spearman", "Coverage", "Slope"]
    write_table(PAGE, "calibration", header, _calibration(built))
    write_table(
        PAGE,
        "chances",
        ["Stated chance", "Pairs", "Mean stated", "Happened"],
        _chances(built["memento10k"]),
    )
    write_table(PAGE, "checks", ["Check", "Result"], _checks(built))


def _cell(figures: Metrics | None) -> str:
    if not figures or figures.spearman is None:
        return ""
    partial = f", n = {figures.n:,}" * (figures.n < figures.of)
    return f"{figures.spearman:.3f} [{figures.ci_low:.2f}, {figures.ci_high:.2f}]{partial}"


def _runs(built: Datasets) -> Iterator[list[str]]:
    columns = [
        {run.name: run.metrics.get(split) for run in built[name].runs_for(target)}
        for name, target, split in COLUMNS
    ]
    yield [
        "videos",
        *(
            f"{built[name].run('explainable', target).metrics[split].of:,}"
            for name, target, split in COLUMNS
        ),
        "",
    ]
    ceilings = [built[name].record.ceilings[target][split] for name, target, split in COLUMNS]
    yield ["noise ceiling", *(f"{value:.2f}" if value else "" for value in ceilings), ""]
    for run in dict.fromkeys(
        [*built["memento10k"].leaderboard()["run"], *built["trecvid"].leaderboard()["run"]]
    ):
        yield [f"`{run}`", *(_cell(column.get(run)) for column in columns), PAPER.get(run, "")]


def _contrasts(built: Datasets) -> Iterator[list[str]]:
    for question, name, first, second in CONTRASTS:
        result = compare(
            built[name].dataset, built[name].run(first), built[name].run(second), "oof"
        )
        figures = f"{result.difference:+.3f} [{result.ci_low:+.3f}, {result.ci_high:+.3f}]"
        yield [question, name, f"`{first}` − `{second}`", f"{result.n:,}", figures]
    for run in ("explainable", "semantic", "fusion-tv"):
        long, short = (built["trecvid"].run(run, target) for target in ("long", "short"))
        one, other = long.metrics["oof"], short.metrics["oof"]
        assert one.spearman is not None and other.spearman is not None and one.freedom
        error = float(np.std(long.replicates["oof"] - short.replicates["oof"]))
        difference, half = one.spearman - other.spearman, margin(error, one.freedom, True)
        figures = f"{difference:+.3f} [{difference - half:+.3f}, {difference + half:+.3f}]"
        yield ["Long-term", "trecvid", f"`{run}`, `long` − `short`", f"{one.n:,}", figures]
    for name in ("memento10k", "trecvid"):
        held = built[name].run("perplexity").surprise
        assert held
        figures = f"{held.length_fixed:+.3f} [{held.ci_low:+.3f}, {held.ci_high:+.3f}]"
        yield [
            "Perplexity",
            name,
            "none: `perplexity` with length held fixed",
            f"{held.n:,}",
            figures,
        ]


def _calibration(built: Datasets) -> Iterator[list[str]]:
    runs = [
        ("memento10k", "explainable"),
        ("memento10k", "semantic"),
        *((name, "lexicon") for name in built),
    ]
    for name, run in runs:
        levels = load_model(built[name], built[name].run(run)).scoring.by_captions
        for captions in sorted({1, len(levels)}):
            for split, one in levels[captions - 1].items():
                spearman = _cell(one) if captions < len(levels) else "as above"
                yield [
                    name,
                    f"`{run}`",
                    str(captions),
                    split,
                    spearman,
                    f"{one.coverage:.1%}",
                    f"{one.slope:.2f}",
                ]


def _chances(built: BuiltDataset) -> Iterator[list[str]]:
    scorer, dataset = load_model(built, built.run("lexicon")), built.dataset
    dev = np.flatnonzero(dataset.in_split("dev"))
    scores = scorer.predict([dataset.captions[row][0] for row in dev])
    leads, won = pair_outcomes(scores, dataset.scores("short")[dev])
    stated = np.array([scorer.calibrations[0].chance_of_winning(lead) for lead in np.abs(leads)])
    for tenth in range(5, 10):
        band = (stated * 10).astype(int) == tenth
        happened = (won == (leads > 0))[band].mean()
        yield [
            f"{tenth}0 to {tenth + 1}0%",
            f"{band.sum():,}",
            f"{stated[band].mean():.0%}",
            f"{happened:.0%}",
        ]


def _checks(built: Datasets) -> Iterator[list[str]]:
    def rank_of_woman(own: BuiltDataset) -> str:
        terms = headline_terms(all_terms(own.run("explainable").terms))["term"].tolist()
        return f"{terms.index('woman') + 1} of {len(terms):,}"

    yield ['Rank of "woman" in `explainable`, Memento10k', rank_of_woman(built["memento10k"])]
    yield ["The same on TRECVid", rank_of_woman(built["trecvid"])]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Cache(Path(folder))
        build(
            scratch,
            "dev",
            built["trecvid"].dataset,
            BuildOptions(("explainable",), "short", fit_on_dev=True),
        )
        yield ["The same with `--fit-on train+dev`", rank_of_woman(scratch.open("dev"))]
        dataset = built["memento10k"].dataset
        build(scratch, "untaught", dataset, BuildOptions(("lexicon",), "short"))
        for split, untaught in scratch.open("untaught").run("lexicon").metrics.items():
            yield [
                f"`lexicon` of a default Memento10k build, {split}",
                f"Spearman {_cell(untaught)}, coverage {untaught.coverage:.1%}",
            ]
        videos = dataset.videos[dataset.in_split("train")]
        shuffled = videos.assign(short=np.random.default_rng(0).permutation(videos["short"]))
        build(
            scratch,
            "noise",
            replace(dataset, videos=shuffled),
            BuildOptions(("explainable", "lexicon"), "short"),
        )
        for run in scratch.open("noise").runs:
            real = built["memento10k"].run(run.name).terms
            yield [
                f"Stable terms of `{run.name}`, Memento10k",
                f"{real['stable'].sum():,} of {real['low'].notna().sum():,}",
            ]
            yield [
                "The same on shuffled scores",
                f"{run.terms['stable'].sum()}; Spearman {_cell(run.metrics['oof'])}",
            ]


if __name__ == "__main__":
    typer.run(main)
