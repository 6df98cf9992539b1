"""The commands that list or export stored results: datasets, runs, findings and export."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from typer import Option

from core.errors import UserError
from core.evaluation.export import folds_csv
from core.evaluation.findings import COLUMNS as FINDING_COLUMNS
from core.explain.wording import OUR_FIGURES, VERDICT_RULE, WITHIN_FOLDS
from core.outputs import CSV, LATEX, WEB_PAGE
from core.paper.review import review
from core.queries.overviews import submission_of, videos_with_predictions
from core.render.latex import findings_latex
from core.render.paper import paper_page
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.tables.spreadsheet import to_csv
from memlens.options import (
    CacheOption,
    DatasetOption,
    Format,
    FormatOption,
    ReplaceOption,
    RunOption,
    TargetOption,
)
from memlens.output import print_table
from memlens.terminal import say


def print_leaderboard(
    built: BuiltDataset, form: Format, target: str | None = None, run: str | None = None
) -> None:
    """Prints the leaderboard, of one target or run if given."""
    table = built.leaderboard()
    if target:
        table = table[table["target"] == built.choose_target(target)]
    print_table(table[table["run"] == run] if run else table, form)


def datasets(cache: CacheOption = None, form: FormatOption = Format.TABLE) -> None:
    """List the data sets and their runs, the default first."""
    store = Cache.locate(cache)
    rows: list[tuple[object, ...]] = []
    for name in store.names():
        try:
            built = store.open(name)
            names = ", ".join(dict.fromkeys(run.name for run in built.runs))
            older = [
                f"{run.name} ({run.target}): {run.update_note}"
                for run in built.runs
                if run.update_note
            ]
            note = " ".join([*built.unusable_runs.values(), *older])
            record = built.record
            targets = ", ".join(built.targets)
            noise = record.noise_ceilings, record.reliability
            rows.append((name, sum(record.splits.values()), targets, names, note, *noise))
        except UserError as error:
            rows.append((name, None, "", "", str(error), {}, {}))
    figures = ["noise_ceiling", "reliability"]
    table = pd.DataFrame(rows, columns=["dataset", "videos", "targets", "runs", "note", *figures])
    if form is not Format.JSON:
        table[figures] = table[figures].map(
            lambda by_target: ", ".join(f"{name} {value:.2f}" for name, value in by_target.items())
        )
    print_table(table.astype({"videos": "Int64"}), form)


def runs(
    dataset: DatasetOption = None,
    target: TargetOption = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the leaderboard."""
    built = Cache.locate(cache).open(dataset)
    say(f"{built.title}. {built.record.folds_note}", WITHIN_FOLDS, built.record.dev_note)
    say(*built.unusable_runs.values())
    say(*map(built.record.noise_note, [built.choose_target(target)] if target else built.targets))
    print_leaderboard(built, form, target)


def findings(
    out: Annotated[
        Path | None, Option(help="Also write them as an HTML page, or a .tex table.")
    ] = None,
    replace: ReplaceOption = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Say which of the paper's findings hold."""
    found = review(Cache.locate(cache))
    if out and out.suffix.lower() in LATEX.suffixes:
        LATEX.write(out, findings_latex(found), replace)
    elif out:
        WEB_PAGE.write(out, paper_page(found), replace)
    say(found.tally, OUR_FIGURES, VERDICT_RULE, *found.stand_ins)
    table = found.table().round(3) if form is Format.TABLE else found.table()
    print_table(table, form, [*FINDING_COLUMNS, "source", "measure"])


def export(
    dataset: DatasetOption = None,
    run: RunOption = None,
    target: TargetOption = None,
    split: Literal["test", "dev", "oof", "train"] = "test",
    folds: Annotated[
        bool, Option("--folds", help="Write each training video's fold instead.")
    ] = False,
    videos: Annotated[
        bool, Option("--videos", help="Write every video with your columns and all predictions.")
    ] = False,
    out: Annotated[Path | None, Option(help="Default: standard output.")] = None,
    replace: ReplaceOption = False,
    cache: CacheOption = None,
) -> None:
    """Write a MediaEval submission, the folds, or the videos."""
    built = Cache.locate(cache).open(dataset)
    if out:
        CSV.check(out, replace)
    if folds:
        text = folds_csv(built.require_items().dataset)
    elif videos:
        target = built.choose_target(target)
        text = to_csv(videos_with_predictions(built, target))
        say(*(run.skill_warning for run in built.runs_for(target)))
    else:
        chosen = built.run(run, target) if run else built.model(None, target)
        text, notes = submission_of(built.require_items(), chosen, split)
        say(*notes)
    if out is None:
        sys.stdout.write(text)
    else:
        CSV.write(out, text, replace)
