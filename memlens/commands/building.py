"""Commands that change the cache or write feature files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from core.data.public import find_public
from core.errors import UserError
from core.neural.encoder import ENCODERS
from core.store.cache import Cache, suggest_name
from core.store.sources import check_may_write
from core.storyboard.keyframe_cache import PICTURE_MODEL
from core.text.perplexity import PAPER_MODEL
from core.text.tokens import split_list
from memlens.commands.results import print_leaderboard
from memlens.options import (
    CacheOption,
    CaptionModel,
    DatasetOption,
    Decimal,
    Encoding,
    Format,
    FormatOption,
    Header,
    IdColumn,
    Missing,
    Separator,
    Sheet,
    SkipRows,
    TargetOption,
    TextColumns,
    choices_among,
)
from memlens.output import print_table
from memlens.terminal import progress_bar, say, warn

Replace = Annotated[
    bool, Option("--replace", help="Replace a data set of this name that holds other items.")
]
XCLIP = ENCODERS["xclip"].name
AST = "MIT/ast-finetuned-audioset-10-10-0.4593"


def build(
    path: Annotated[
        Path | None,
        Argument(
            help="A table, or a folder of data, clips or pictures. Omit it to add runs to --name."
        ),
    ] = None,
    name: Annotated[str | None, Option(help="Default: from the path.")] = None,
    overwrite: Replace = False,
    runs: Annotated[
        str | None, Option(help="A,B. Default: those that need no neural model.")
    ] = None,
    run_name: Annotated[
        str | None, Option("--as", help="A name for the one run that is built.")
    ] = None,
    target: TargetOption = None,
    scores: Annotated[
        Path | None, Option(help="A table with the scores, joined by id or by file name.")
    ] = None,
    dev: Annotated[Path | None, Option(help="A table of dev items, with the same columns.")] = None,
    test: Annotated[Path | None, Option(help="A table of test items. It needs no scores.")] = None,
    text_column: TextColumns = None,
    score_column: Annotated[
        list[str] | None, Option(help="A column of scores. Repeat it for several targets.")
    ] = None,
    id_column: IdColumn = None,
    group_column: Annotated[
        str | None, Option(help="Items of one group share a fold; or none.")
    ] = None,
    split_column: Annotated[
        str | None, Option(help="It holds train, dev or test; or none.")
    ] = None,
    viewers_column: Annotated[
        list[str] | None, Option(help="How many people a hit rate rests on. One, or one a target.")
    ] = None,
    participant_column: Annotated[
        str | None, Option(help="Rows are trials of these people; or unknown, or none.")
    ] = None,
    repeat_column: Annotated[
        str | None, Option(help="1 where a trial was a repeat; or COLUMN=VALUE, or none.")
    ] = None,
    score_labels: Annotated[
        str | None, Option(help="A,B: scores that are words, from lowest to highest.")
    ] = None,
    sheet: Sheet = None,
    scores_sheet: Annotated[str | None, Option(help="The sheet that holds the scores.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    missing: Missing = None,
    header: Header = None,
    skip_rows: SkipRows = None,
    score_range: Annotated[
        tuple[float, float] | None, Option(help="The scale's lowest and highest score.")
    ] = None,
    media: Annotated[
        Path | None, Option(help="The folder of video files.", exists=True, file_okay=False)
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(help="NAME=FILE. Repeat a name to join files. Fusion reads visual and audio."),
    ] = None,
    covariates: Annotated[
        str | None, Option(help="A,B: your columns, or length, to predict from.")
    ] = None,
    train_on: Annotated[str | None, Option(help="A[,B]: built data sets to train on.")] = None,
    blend: Annotated[str | None, Option(help="R1,R2: runs to blend.")] = None,
    fit_on: Annotated[
        Literal["train", "train+dev"], Option(help="For final weights and test predictions.")
    ] = "train",
    text_model: Annotated[
        str | None,
        Option(help="M[,M]: hub names, folders or a GloVe file. They also teach lexicon."),
    ] = None,
    caption_model: CaptionModel = None,
    picture_model: Annotated[str, Option(help="An image-text model.")] = PICTURE_MODEL,
    perplexity_model: Annotated[str, Option(help="Any masked language model.")] = PAPER_MODEL,
    time_budget: Annotated[float | None, Option(help="Seconds for perplexity.", min=0)] = None,
    max_videos: Annotated[int | None, Option(help="Videos for perplexity.", min=1)] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Read a folder or a table, and compute runs."""
    from precompute.build import build_from
    from precompute.build_options import BuildOptions

    store = Cache.locate(cache)
    if not (name := name or (suggest_name(path) if path else None)):
        raise UserError("Give the path of a folder or table, or the --name of a built data set.")
    choices = choices_among(locals())
    options = BuildOptions(
        runs=split_list(runs),
        run_name=run_name,
        media=media,
        covariates=split_list(covariates),
        replace=overwrite,
        target=target,
        splits={split: file for split, file in {"dev": dev, "test": test}.items() if file},
        features=_feature_files(features or []),
        train_on=split_list(train_on),
        blend=split_list(blend),
        fit_on_dev=fit_on == "train+dev",
        text_models=split_list(text_model),
        caption_model=caption_model,
        picture_model=picture_model,
        perplexity_model=perplexity_model,
        time_budget=time_budget,
        max_videos=max_videos,
        scheduler=scheduler,
    )
    with progress_bar() as progress:
        notes, warnings = build_from(store, name, path, scores, choices, options, progress)
    say(*notes)
    warn(*warnings)
    say(f"Built '{name}' in {store.root}.")
    say("`memlens coefficients` shows what each column adds." if covariates else "")
    print_leaderboard(store.open(name), form, target)


def catalogue(
    dataset: DatasetOption = None, cache: CacheOption = None, form: FormatOption = Format.TABLE
) -> None:
    """List the runs that a data set can have, with their inputs and rough cost."""
    from precompute.offers import offers

    print_table(offers(Cache.locate(cache).open(dataset)), form)


def fetch(
    name: Annotated[str, Argument(help="trecvid or sentences.")],
    mirror: Annotated[
        str | None, Option(help="Another URL for the same files.", envvar="MEMLENS_MIRROR")
    ] = None,
    overwrite: Replace = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Download a public data set, check it, and build it."""
    from precompute.fetch import fetch as run_fetch

    public, store = find_public(name), Cache.locate(cache)
    say(
        f"Source: github.com/{public.repository} at {public.commit}",
        f"Please cite: {public.citation}",
    )
    with progress_bar() as progress:
        notes, warnings = run_fetch(store, name, progress, mirror, overwrite)
    say(*notes)
    warn(*warnings)
    print_leaderboard(store.open(name), form)


def import_run(
    file: Annotated[Path, Argument(help="Rows of video_id,score.")],
    dataset: Annotated[str, Option()],
    run: Annotated[str, Option(help="A name for the run.")],
    target: TargetOption = None,
    out_of_fold: Annotated[
        bool, Option(help="Each train prediction comes from a model that did not see its fold.")
    ] = False,
    id_offset: Annotated[int, Option(help="Subtract this from each id.")] = 0,
    id_column: IdColumn = None,
    score_column: Annotated[str | None, Option(help="The column of predictions.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    missing: Missing = None,
    header: Header = None,
    skip_rows: SkipRows = None,
    overwrite: Annotated[
        bool, Option("--replace", help="Overwrite an import of this name.")
    ] = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Add someone else's predictions to the leaderboard."""
    from precompute.imports import import_run as run_import

    store = Cache.locate(cache)
    target = store.open(dataset).require_items().dataset.choose_target(target)
    choices = choices_among(locals())
    notes = run_import(
        store,
        dataset,
        run,
        file,
        target=target,
        out_of_fold=out_of_fold,
        id_offset=id_offset,
        choices=choices,
        overwrite=overwrite,
    )
    say(*notes)
    print_leaderboard(store.open(dataset), form, target, run)


def extract(
    folder: Annotated[Path, Argument(help="Video files, named by id.")],
    out: Annotated[Path, Option(help="The folder for visual.npz, audio.npz and thumbnails.")],
    visual_model: Annotated[str, Option(help="A Kinetics-trained video model.")] = XCLIP,
    audio_model: Annotated[str, Option(help="An AudioSet classifier.")] = AST,
    audio: bool = True,
    cache: CacheOption = None,
) -> None:
    """Compute visual and audio features of video files."""
    from precompute.extract import AUDIO_FILE, VISUAL_FILE
    from precompute.extract import extract as run_extract

    for file in (VISUAL_FILE, AUDIO_FILE) if audio else (VISUAL_FILE,):
        check_may_write(Cache.locate(cache), out / file)
    with progress_bar() as progress:
        notes = run_extract(folder, out, visual_model, audio_model if audio else None, progress)
    say(*notes)


def remove(
    dataset: str,
    run: Annotated[str | None, Option(help="Remove only this run.")] = None,
    cache: CacheOption = None,
) -> None:
    """Delete a data set or one of its runs from the cache. Your own files stay."""
    from core.store.writer import remove_dataset
    from precompute.imports import remove_run

    if run is None:
        remove_dataset(Cache.locate(cache), dataset)
    else:
        remove_run(Cache.locate(cache), dataset, run)
    say(f"Removed {run} from {dataset}." if run else f"Removed {dataset}.")


def _feature_files(pairs: list[str]) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for pair in pairs:
        kind, _, file = pair.partition("=")
        if not kind or not file:
            raise UserError(
                f"--features {pair} is not understood. Give NAME=FILE, such as visual=i3d.npz."
            )
        files.setdefault(kind, []).append(Path(file).expanduser())
    return files
