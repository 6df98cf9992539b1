"""Commands that change the cache or write feature files."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from typer import Argument, Option

from core.data.predictions import ImportOptions
from core.data.public import find_public
from core.data.source_options import Sources
from core.errors import UserError
from core.neural.encoder import ENCODERS
from core.options import FORCE, NAME, Kind
from core.planning.requests import BuildRequest, FetchRequest, ImportRequest, RemoveRequest
from core.store.cache import Cache, suggest_name
from core.tables.choices import Choices
from memlens.commands.results import print_leaderboard
from memlens.options import (
    CacheOption,
    DatasetOption,
    Format,
    FormatOption,
    ReplaceOption,
    TargetOption,
    takes,
)
from memlens.output import print_table
from memlens.terminal import progress_bar, say

XCLIP = ENCODERS["xclip"].name
AST = "MIT/ast-finetuned-audioset-10-10-0.4593"


@takes(NAME, *BuildRequest.named_options())
def build(
    path: Annotated[
        Path | None,
        Argument(help=f"{Sources.option('data').help} Omit it to build on what --name holds."),
    ] = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
    **given: Any,
) -> None:
    """Read a folder or a table, and compute runs. What you do not mention stays as it was."""
    from precompute.build import build as run_build

    store = Cache.locate(cache)
    name = given["name"] or (suggest_name(path) if path else None)
    if not name:
        raise UserError("Give the path of a folder or table, or the --name of a built data set.")
    request = BuildRequest.parse(name, given | {"data": path})
    with progress_bar() as progress:
        notes, warnings = run_build(store, request, progress)
    say(*notes, *warnings, f"Built '{name}' in {store.root}.")
    if request.run_options.covariates:
        say("`memlens coefficients` shows what each column adds.")
    print_leaderboard(store.open(name), form, request.options.target)


def catalogue(
    dataset: DatasetOption = None, cache: CacheOption = None, form: FormatOption = Format.TABLE
) -> None:
    """List the runs that a data set can have, with their inputs and rough cost."""
    from precompute.offers import offers

    rows = [
        (one.run, one.summary, one.reads, one.cost, one.options[0].flag if one.options else "")
        for one in offers(Cache.locate(cache).open(dataset).require_items())
    ]
    print_table(pd.DataFrame(rows, columns=["run", "summary", "reads", "cost", "option"]), form)


def fetch(
    name: Annotated[str, Argument(help="trecvid or sentences.")],
    mirror: Annotated[
        str | None, Option(help="Another URL for the same files. Default: MEMLENS_MIRROR.")
    ] = None,
    replace: ReplaceOption = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Download a public data set, check it, and build it."""
    from precompute.fetch import fetch as run_fetch

    public = find_public(name)
    store = Cache.locate(cache)
    say(
        f"Source: github.com/{public.repository} at {public.commit}",
        f"Please cite: {public.citation}",
    )
    with progress_bar() as progress:
        notes, warnings = run_fetch(store, FetchRequest(name, mirror, replace), progress)
    say(*notes, *warnings)
    print_leaderboard(store.open(name), form)


@takes(
    *ImportOptions.declared().values(),
    Choices.option("id_column"),
    dataclasses.replace(
        Choices.option("score_column"), help="The column of predictions.", kind=Kind.TEXT
    ),
    *Choices.for_any_table(),
)
def import_run(
    file: Annotated[Path, Argument(help="Rows of video_id,score.")],
    dataset: Annotated[str, Option()],
    run: Annotated[str, Option(help="A name for the run.")],
    target: TargetOption = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
    **given: Any,
) -> None:
    """Add someone else's predictions to the leaderboard."""
    from precompute.imports import import_run as run_import

    store = Cache.locate(cache)
    target = store.open(dataset).require_items().dataset.choose_target(target)
    options = ImportOptions.parse(given)
    choices = Choices.parse(given)
    say(*run_import(store, ImportRequest(dataset, run, file, target, options, choices)))
    print_leaderboard(store.open(dataset), form, target, run)


def extract(
    folder: Annotated[Path, Argument(help="Video files, named by id.")],
    out: Annotated[Path, Option(help="The folder for visual.npz, audio.npz and thumbnails.")],
    visual_model: Annotated[str, Option(help="A Kinetics-trained video model.")] = XCLIP,
    audio_model: Annotated[str, Option(help="An AudioSet classifier.")] = AST,
    audio: bool = True,
    replace: ReplaceOption = False,
    cache: CacheOption = None,  # noqa: ARG001 - every command accepts it
) -> None:
    """Compute visual and audio features of video files, and add them to those in --out."""
    from precompute.extract import extract as run_extract

    with progress_bar() as progress:
        of_sound = audio_model if audio else None
        notes = run_extract(folder, out, visual_model, of_sound, replace, progress)
    say(*notes)


def remove(
    dataset: str,
    run: Annotated[str | None, Option(help="Remove only this run.")] = None,
    force: Annotated[bool, Option(FORCE.flag, help=FORCE.help)] = False,
    cache: CacheOption = None,
) -> None:
    """Delete a data set or one of its runs from the cache. Your own files stay."""
    from precompute.imports import remove as run_removal

    run_removal(Cache.locate(cache), RemoveRequest(dataset, run, force))
    say(f"Removed {run} from {dataset}." if run else f"Removed {dataset}.")
