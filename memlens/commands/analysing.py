"""The commands that analyse stored runs: words, attributes, compare, contrast, coefficients."""

from dataclasses import asdict
from typing import Annotated, Literal

import pandas as pd
from typer import Argument, Option

from core.evaluation.comparison import GAIN, additions
from core.explain.term_lists import (
    all_terms,
    headline_terms,
    mean_columns,
    search_terms,
    stable_at_the_ends,
)
from core.explain.wording import fidelity_sentence
from core.queries.contrasts import contrast_of
from core.queries.overviews import (
    attributes_table,
    coefficients_of,
    compare_runs,
    winning_videos_table,
)
from core.queries.surrogates import Of, find_subject
from core.store.cache import Cache
from core.text.related import related_words
from core.text.tokens import split_list
from memlens.options import (
    CacheOption,
    DatasetOption,
    Format,
    FormatOption,
    RunOption,
    TargetOption,
)
from memlens.output import print_table
from memlens.terminal import progress_bar, say
from precompute.stages.surrogates import explain_run


def words(
    dataset: DatasetOption = None,
    run: RunOption = None,
    target: TargetOption = None,
    of: Annotated[Of, Option(help="What of the run to put in words.")] = "predictions",
    against: Annotated[
        str | None, Option(help="A second run: list the words on which the two disagree.")
    ] = None,
    top: Annotated[
        int | None, Option(help="Only the K highest. A table shows 20 by default.", min=1)
    ] = None,
    bottom: Annotated[int | None, Option(help="Only the K lowest.", min=1)] = None,
    search: Annotated[str | None, Option(help="Any term that holds this text.")] = None,
    everything: Annotated[
        bool, Option("--all", help="Include inferred and function words.")
    ] = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the words of any run by weight, highest first."""
    built = Cache.locate(cache).open(dataset)
    subject = find_subject(built, run, target, of, against)
    with progress_bar() as progress:
        model = explain_run(built, subject, progress)
    terms = all_terms(model.terms)
    if search:
        terms = search_terms(terms, search)
    elif not everything:
        terms = headline_terms(terms)
    if not (top or bottom) and form is Format.TABLE:
        top, bottom = (10, 10) if against else (20, None)
    if subject.mean_name and form is Format.TABLE and not search:
        # A word's forms have the same videos, so each would give the same row.
        terms = terms.drop_duplicates(["videos", "lead", "lead_low"])
    if subject.mean_name:
        terms = stable_at_the_ends(terms)
    if top or bottom:
        terms = pd.concat([terms.head(top or 0), terms.tail(bottom or 0)]).drop_duplicates("term")
    table = model.for_export(terms)
    shown = ["term", *mean_columns(subject.mean_name), "videos", "stable"]
    if fidelity := model.origin.fidelity:
        say(fidelity_sentence(fidelity))
        say(*(f"{one.name}: {one.note('oof')}" for one in subject.runs if one.note("oof")))
        if subject.mean_name and not fidelity.is_clear and form is Format.TABLE:
            return
        say(f"{subject.figures}. Above zero: {subject.headings[0]}.")
        table = table if form is Format.TABLE else table.assign(fidelity=fidelity.value)
    else:
        chosen = subject.run
        say(f"{chosen.name}, fitted on {built.title} ({chosen.target}, {chosen.final_fit}).")
        say(model.weight_meaning, chosen.skill_warning, chosen.update_note)
    print_table(
        table, form, shown if subject.mean_name else list(table.columns.drop("note", "ignore"))
    )


def attributes(
    dataset: DatasetOption = None,
    target: TargetOption = None,
    split: Literal["train", "dev"] = "train",
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show which things that a film-maker controls go with being remembered."""
    built = Cache.locate(cache).open(dataset)
    table = attributes_table(built, built.choose_target(target), split)
    say(
        f"Differences in human score on {built.title}, each with the other attributes held fixed. "
        "raw_difference holds nothing fixed."
    )
    print_table(table, form)


def compare(
    first: Annotated[str, Argument(help="A run.")],
    second: Annotated[str, Argument(help="The run to compare it with.")],
    dataset: DatasetOption = None,
    target: TargetOption = None,
    split: Literal["oof", "dev"] = "oof",
    videos: Annotated[
        int | None, Option(help="List the K videos on which each run most beats the other.", min=1)
    ] = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Say which of two runs ranks better, with a paired interval."""
    built = Cache.locate(cache).open(dataset)
    result = compare_runs(built, first, second, target, split)
    runs = [built.run(name, target) for name in (first, second)]
    say(result.verdict, *(f"{run.name}: {run.note(split)}" for run in runs if run.note(split)))
    say(built.record.dev_note if split == "dev" else "")
    if result.comparable and built.items:
        say(*(one.sentence for one in additions(built.items.dataset, runs[0], runs[1], split)))
    if videos:
        table = winning_videos_table(built, runs[0], runs[1], split, videos)
        shown = ["winner", "id", "human", "first", "second", "gain", "caption"]
        say(f"first and second are the predictions of {first} and {second}.", GAIN)
        print_table(table, form, [*shown, *(["clip"] if table["clip"].any() else [])])
    else:
        print_table(pd.DataFrame([asdict(result)]), form)


def contrast(
    words: Annotated[str, Option(help="W,…: videos described with any of these.")],
    against: Annotated[str | None, Option(help="W,…: the other set. Default: the rest.")] = None,
    adjust: Annotated[
        str | None,
        Option(
            help="What to hold fixed, with commas: your columns, length, an attribute's name, "
            "attributes, topic, action, words:W+W or run:NAME."
        ),
    ] = None,
    dataset: DatasetOption = None,
    target: TargetOption = None,
    split: Literal["train", "dev"] = "train",
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Test whether videos with some words are remembered better than others."""
    built = Cache.locate(cache).open(dataset)
    items = built.require_items()
    sides = split_list(words), split_list(against)
    result = contrast_of(built, built.choose_target(target), *sides, split_list(adjust), split)
    say(result.verdict, *result.notes, built.record.dev_note if split == "dev" else "")
    for side in (result.words, result.against):
        if related := related_words(side, items.index):
            say(f"Related to {side[0]}: {', '.join(related)}.")
    if form is Format.TABLE:
        rows = [estimate[:4] for estimate in result.estimates]
        table = pd.DataFrame(rows, columns=["estimate", "difference", "ci_low", "ci_high"])
        print_table(table.assign(n=result.n, n_against=result.n_against), form)
    else:
        print_table(pd.DataFrame([result.to_dict()]), form)


def coefficients(
    run: Annotated[str, Option(help="A run that was built with --covariates.")] = "covariates",
    dataset: DatasetOption = None,
    target: TargetOption = None,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show what each of your columns adds to the score."""
    chosen = Cache.locate(cache).open(dataset).run(run, target)
    table = coefficients_of(chosen)
    say(*chosen.notes, chosen.update_note)
    print_table(table, form)
