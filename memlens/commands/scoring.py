"""The commands that take captions, scripts, clips or pictures: score, report and perplexity."""

import os
from dataclasses import asdict, replace
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from typer import Argument, Option

from core.data.caption_file import CaptionFile, read_caption_file
from core.data.clips import is_media_name
from core.data.source_options import Sources
from core.errors import UserError
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.figures import rounded
from core.explain.score_table import beside_input, score_table
from core.explain.wording import (
    accuracy_sentence,
    baseline_label,
    rank_sentence,
    scope_sentence,
    spelling_sentence,
)
from core.limits import check_caption_length
from core.neural.pinning import find_checkpoint
from core.outputs import WEB_PAGE
from core.queries.loading import load_explainer, load_picture_model
from core.queries.similar import with_similar
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.storyboard.board import Board, model_notes
from core.storyboard.edits import overall_finding
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.reading import boards_of, read_films, read_script_films
from core.storyboard.scripts.script import ScriptChoices
from core.tables.choices import Choices
from core.text.perplexity import PAPER_MODEL
from memlens.options import (
    CacheOption,
    DatasetOption,
    Format,
    FormatOption,
    ReplaceOption,
    RunOption,
    TargetOption,
    takes,
)
from memlens.output import print_json, print_table
from memlens.terminal import printable, progress_bar, say

Texts = Annotated[
    list[str] | None, Argument(help="Captions, clips or pictures.", metavar="[TEXT | CLIP]...")
]
FileOption = Annotated[
    Path | None, Option("--file", help="A table of captions, or one caption a line.")
]
Scripts = Annotated[
    list[Path] | None,
    Option("--script", help="A script: text, Word, Fountain, Final Draft or a table. Repeatable."),
]
Compared = Annotated[
    list[str] | None,
    Option("--compare", metavar="FILM", help="Give it twice, to choose the two films to compare."),
]
INPUT_OPTIONS = (
    Choices.option("text_column"),
    *Choices.for_any_table(),
    ScriptChoices.option("seen"),
    ScriptChoices.option("unseen"),
    Sources.option("caption_model"),
)
# Past this many captions, the table has one line each, and similar videos are left out.
FEW = 10
MAX_WITH_SIMILAR = 1000


@takes(*INPUT_OPTIONS)
def score(
    texts: Texts = None,
    file: FileOption = None,
    scripts: Scripts = None,
    compare: Compared = None,
    together: Annotated[
        bool, Option("--together", help="Read all captions as one video's.")
    ] = False,
    dataset: DatasetOption = None,
    run: RunOption = None,
    target: TargetOption = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
    **options: Any,
) -> None:
    """Score and explain captions, or the shots of clips and pictures, in input order."""
    if _names_media(texts) or scripts:
        if file or together:
            raise UserError(
                "Clips and scripts are scored by shot. Leave out --file and --together."
            )
        built, model = _open(cache, dataset, run, target)
        _print_boards(_boards(built, model, texts, scripts, options, cache), form, compare or [])
        return
    given = _read_input(texts, file, Choices.parse(options))
    if not given.captions:
        raise UserError('There is nothing to score. Give a "caption in quotes", or --file.')
    built, model = _open(cache, dataset, run, target)
    videos, cells = given.captions, given.cells
    if together:
        videos = [[caption for row in videos for caption in row]]
        cells = pd.DataFrame(index=[0])
    explanations = model.explain_all(videos)
    if len(videos) <= MAX_WITH_SIMILAR:
        explanations = (with_similar(explanation, built) for explanation in explanations)
    if form is Format.JSON:
        inputs = cells.to_dict("records") or [{}] * len(videos)
        print_json(
            ({"input": row} if row else {}) | explanation.to_dict()
            for row, explanation in zip(inputs, explanations, strict=True)
        )
    elif form is Format.TABLE and len(videos) <= FEW and cells.columns.empty:
        for explanation in explanations:
            _print_explanation(explanation)
    else:
        say(accuracy_sentence(model.facts[0]))
        table = beside_input(cells, score_table(model, videos))
        labels = table.columns[: len(cells.columns)] if cells.shape[1] else ["text"]
        shown = ["score", "low", "high", "percentile", *labels, "flags"]
        print_table(table, form, shown)


@takes(*INPUT_OPTIONS)
def report(
    out: Annotated[Path, Option(help="The HTML file to write.")],
    texts: Texts = None,
    title: Annotated[str | None, Option(help="The report's heading.")] = None,
    file: FileOption = None,
    scripts: Scripts = None,
    note: Annotated[str, Option(help="Your own words, to show under the heading.")] = "",
    compare: Compared = None,
    include_captions: Annotated[
        bool,
        Option("--include-captions", help="Show similar training videos. Check the data's terms."),
    ] = False,
    dataset: DatasetOption = None,
    run: RunOption = None,
    target: TargetOption = None,
    overwrite: ReplaceOption = False,
    cache: CacheOption = None,
    **options: Any,
) -> None:
    """Write one self-contained page for a client."""
    from core.render.report import render_report, rival_videos, rows_of_file

    WEB_PAGE.check(out, overwrite)
    built, model = _open(cache, dataset, run, target)
    if not (_names_media(texts) or scripts):
        given = _read_input(texts, file, Choices.parse(options))
        if texts or not file:  # Typed captions have no row, so all are numbered by their place.
            given = replace(given, cells=given.cells.set_axis(range(1, len(given.cells) + 1)))
        board = rows_of_file(model, given) if given.captions else rival_videos(model, [])
        boards = [board if file and not texts else replace(board, noun="video")]
    elif file:
        raise UserError("A report is of shots or of a table, not both. Leave out --file.")
    else:
        boards = _boards(built, model, texts, scripts, options, cache)
    for board in boards if include_captions else []:
        board.shots[:] = [
            replace(s, explanation=with_similar(s.explanation, built)) for s in board.shots
        ]
    title, note = _typed([title or "", note])
    WEB_PAGE.write(out, render_report(boards, title, note, compare or []), overwrite)
    say(f"Wrote {out}.")


def perplexity(
    texts: Annotated[list[str], Argument(help="Captions.", metavar="TEXT...")],
    model: Annotated[str, Option(help="Any masked language model.")] = PAPER_MODEL,
    cache: CacheOption = None,  # noqa: ARG001 - every command accepts it
    form: FormatOption = Format.TABLE,
) -> None:
    """Show each caption's pseudo-log-likelihood, and its surprise by word."""
    texts = _typed(texts)
    for text in texts:
        check_caption_length(text)
    checkpoint = find_checkpoint(model, bulk=False)
    from core.neural.masked import load_masked_model

    results = []
    with progress_bar() as progress:
        for done, text in enumerate(texts):
            progress(f"reading with {model}", done / len(texts))
            results.append(load_masked_model(checkpoint).surprise(text))
    if form is Format.JSON:
        print_json(map(asdict, results))
        return
    rows = [
        (
            one.text,
            one.log_probability,
            " ".join(f"{word.text}={word.surprise:.1f}" for word in one.words),
            model,
        )
        for one in results
    ]
    print_table(pd.DataFrame(rows, columns=["text", "log_probability", "words", "model"]), form)


def _open(
    cache: Path | None, dataset: str | None, run: str | None, target: str | None
) -> tuple[BuiltDataset, Explainer]:
    built = Cache.locate(cache).open(dataset)
    chosen = built.model(run, target)
    say(chosen.update_note)
    return built, load_explainer(built, chosen)


def _names_media(texts: list[str] | None) -> bool:
    """Returns whether a text names a clip or picture, and refuses one that names another file.

    Such a file would be scored by the words of its path.
    """
    for text in filterfalse(is_media_name, texts or []):
        if Path(text).suffix and os.path.isfile(text):  # noqa: PTH113 - a caption may be no path
            raise UserError(
                f"{text} is a file, and not a clip or picture of a known kind. For a table of "
                "captions, say --file."
            )
    return any(map(is_media_name, texts or []))


def _boards(
    built: BuiltDataset,
    model: Explainer,
    texts: list[str] | None,
    scripts: list[Path] | None,
    options: dict[str, Any],
    cache: Path | None,
) -> list[Board]:
    """Reads and scores the scripts, or the captions and clips, as a board for each film."""
    if scripts and texts:
        raise UserError("Give either scripts, or captions and clips.")
    pictures = load_picture_model(built, model)
    if scripts:
        return boards_of(model, pictures, read_script_films(scripts, ScriptChoices.parse(options)))
    items = [Path(text) if is_media_name(text) else text for text in _typed(texts)]
    keyframes = KeyframeCache(Cache.locate(cache).root, Sources.parse(options).caption_model)
    with progress_bar() as progress:
        films, notes = read_films(items, keyframes, progress)
    say(*notes)
    return boards_of(model, pictures, films)


def _print_boards(boards: list[Board], form: Format, compare: list[str]) -> None:
    findings = overall_finding(boards, compare)
    if form is Format.JSON:
        print_json(b.fields(one) | one.explanation.to_dict() for b in boards for one in b.shots)
    else:
        table = pd.concat([board.table() for board in boards])
        optional = ["start", "end", "score", "low", "high", "chance_weakest", "chance_strongest"]
        filled = [column for column in optional if table[column].notna().any()]
        files = ["file"] if (table["file"].ne("") & table["start"].isna()).any() else []
        print_table(table, form, ["board", "shot", *files, *filled, "text", "flags"])
    say(*findings, scope_sentence(boards[0].facts), *model_notes(boards))


def _typed(texts: list[str] | None) -> list[str]:
    # Bytes of the command line that are not UTF-8 arrive as surrogates, which no output can hold.
    return [text.encode(errors="replace").decode() for text in texts or []]


def _read_input(texts: list[str] | None, file: Path | None, choices: Choices) -> CaptionFile:
    """Returns the typed captions and those of the file.

    Typed captions come first, with empty cells in the file's columns.
    """
    typed = [[text] for text in _typed(texts)]
    blank = pd.DataFrame(index=range(len(typed)))
    if file is None:
        return CaptionFile(typed, blank, [], [])
    read = read_caption_file(file, choices)
    say(*read.notes)
    blank = blank.reindex(columns=read.cells.columns, fill_value="")
    return replace(read, captions=typed + read.captions, cells=pd.concat([blank, read.cells]))


def _print_explanation(explanation: VideoExplanation) -> None:
    """Prints a score, with its words' contributions, its advice and similar videos."""
    digits = explanation.model.format.digits
    one = rounded(explanation, digits)
    lines = [one.text, *one.flags, *filter(None, [spelling_sentence(one)])]
    if one.score is not None:
        interval = f"80% interval {one.low:.{digits}f} to {one.high:.{digits}f}"
        rank = rank_sentence(one) if one.model.has_skill else ""
        lines.append(f"Score {one.score:.{digits}f} ({interval}). {rank}")
        caveat = "" if one.exact else " (contributions are approximate)"
        lines.append(f"  {one.baseline:9.{digits}f}  {baseline_label(one.model)}{caveat}")
        for word in one.words:
            status = "" if word.status == "observed" else f" ({word.status})"
            lines.append(f"  {word.contribution:+9.{digits}f}  {word.text}{status}")
        lines += [f"Advice: {advice.text}" for advice in one.advice]
        lines.append(accuracy_sentence(one.model))
        for video in one.similar:
            lines.append(f"Similar: {video.human:.{digits}f}  {video.caption} (video {video.id})")
    print(printable("\n".join(lines)), end="\n\n")
