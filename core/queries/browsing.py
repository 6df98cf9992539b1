"""Filters and sorts a data set's videos beside one run's predictions, for the Videos page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Mask
from core.data.clips import is_media_name
from core.data.covariates import categories
from core.evaluation.comparison import common_videos
from core.evaluation.contrast import complete_rows
from core.evaluation.variance import largest_errors
from core.explain.attributes import attributes, attributes_in
from core.queries.contrasts import held_fixed
from core.queries.surrogates import surrogate_syntax
from core.queries.term_videos import syntax_of, videos_with_term
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from core.store.snapshot import Snapshot
from core.text.search import Query
from core.text.tokens import split_list
from core.text.withheld import categorises_people

Span = tuple[float, float]
NAMING_WORDS = 3
ERROR_SIDES = {"overrated": (1,), "underrated": (-1,), "all": (1, -1)}
_NAME_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True)
class Box:
    """A rectangle on the plot of predicted against human score, or on the map."""

    on_map: bool
    x: Span
    y: Span


@dataclass(frozen=True)
class Filters:
    """The filters of the Videos page. An empty field lets every video through.

    Attributes:
        search: A query, an id, or words or the start of a file's name.
        with_words: A query that the captions must match, like one side of a hypothesis.
        without_words: A query that the captions must not match.
        compared: The split that the hypothesis was tested on. Only its videos are kept.
        held_fixed: The columns that the hypothesis adjusted for. Only videos with a value in each
            are kept.
        uses: One term of a word model, in any of its forms.
        counted_by: The key of that word model if it is a surrogate, which may read captions in its
            own way.
        covered_by: Runs that must all have a prediction for the video.
        largest_errors: A key of `ERROR_SIDES`: which of the run's largest out-of-fold errors to
            keep.
        by_column: By the user's column: a range of numbers, or a category.
    """

    search: str = ""
    with_words: str = ""
    without_words: str = ""
    compared: str = ""
    held_fixed: tuple[str, ...] = ()
    uses: str = ""
    counted_by: str = ""
    covered_by: tuple[str, ...] = ()
    largest_errors: str = ""
    attribute: str | None = None
    split: str | None = None
    topic: int | None = None
    action: str | None = None
    human: Span | None = None
    error: Span | None = None
    box: Box | None = None
    by_column: dict[str, Span | str] = field(default_factory=dict)


def video_table(items: ItemData, run: StoredRun) -> pd.DataFrame:
    """Returns one row a video.

    `caption` is its first caption, and `x` and `y` are its position on the map of topics. `error`
    is predicted minus human, or NaN if the run's predictions are not on the target's scale.
    """
    dataset, topics = items.dataset, items.video_topics
    human = dataset.scores(run.target)
    return dataset.videos[["id", "split", "action"]].assign(
        caption=[captions[0] for captions in dataset.captions],
        topic=topics["main"],
        human=human,
        predicted=run.predictions,
        error=run.predictions - human if run.on_scale else np.nan,
        x=topics["map"][:, 0],
        y=topics["map"][:, 1],
    )


def matching(
    built: BuiltDataset,
    run: StoredRun,
    videos: pd.DataFrame,
    columns: pd.DataFrame,
    filters: Filters,
) -> Mask:
    """Returns which rows of `video_table` pass every filter. `columns` are the user's."""
    items = built.require_items()
    tests = [np.ones(len(videos), bool)]
    described = partial(_described_with, items)
    if search := filters.search.strip():
        is_named = matched_names(items, search) != ""
        is_id = videos["id"].isin([search, *split_list(search)]).to_numpy()
        tests.append(described(search) | is_named | is_id)
    tests += [described(filters.with_words)] if filters.with_words else []
    tests += [~described(filters.without_words)] if filters.without_words else []
    if filters.compared:
        tests.append(items.dataset.scored_in(filters.compared, run.target))
    if filters.held_fixed:
        fixed = held_fixed(built, run.target, filters.held_fixed, split=filters.compared)
        tests.append(complete_rows(fixed.columns))
    if filters.attribute:
        tests.append(items.attributes_present[:, list(attributes()).index(filters.attribute)])
    if filters.uses:
        syntax = surrogate_syntax(built, filters.counted_by) or syntax_of(run)
        tests.append(videos_with_term(items, filters.uses, syntax).has_term)
    tests += [np.isfinite(built.run(name, run.target).predictions) for name in filters.covered_by]
    if filters.largest_errors:
        tests.append(_among_largest_errors(items, run, ERROR_SIDES[filters.largest_errors]))
    choices = {"split": filters.split, "topic": filters.topic, "action": filters.action}
    tests += [videos[c].eq(value).to_numpy() for c, value in choices.items() if value is not None]
    spans = [("human", filters.human), ("error", filters.error)]
    if box := filters.box:
        across, up = ("x", "y") if box.on_map else ("predicted", "human")
        spans += [(across, box.x), (up, box.y)]
    tests += [videos[column].between(*span).to_numpy() for column, span in spans if span]
    for name, wanted in filters.by_column.items():
        if isinstance(wanted, str):
            tests.append((categories(columns[name]) == wanted).to_numpy())
        else:
            tests.append(columns[name].between(*wanted).to_numpy())
    return np.asarray(np.all(tests, axis=0))


def _among_largest_errors(items: ItemData, run: StoredRun, signs: tuple[int, ...]) -> Mask:
    rows = np.flatnonzero(common_videos(items.dataset, [run], "oof"))
    errors = run.predictions - items.dataset.scores(run.target)
    is_largest = np.isin(np.arange(len(errors)), rows[largest_errors(errors[rows])])
    return is_largest & np.isin(np.where(errors > 0, 1, -1), signs)


def _described_with(items: ItemData, query: str) -> Mask:
    return Query(query).videos(items.index, items.dataset.captions)


def matched_names(items: ItemData, search: str) -> NDArray[np.str_]:
    """Returns, for each video, its file's name if the search matches that, else "".

    A part of the search matches the start of a name, or whole words of it.
    """
    dataset = items.dataset
    parts = [part.casefold() for part in split_list(search)]
    phrases = [_name_words(part) for part in parts if _name_words(part).strip()]

    def matches(name: str) -> bool:
        starts = (PurePath(name).name.casefold(), name.casefold())
        words = _name_words(name.casefold())
        is_start = any(start.startswith(tuple(parts)) for start in starts)
        return is_start or any(phrase in words for phrase in phrases)

    pairs = zip(dataset.videos["file"].tolist(), dataset.ids, strict=True)
    names = (file or (item if is_media_name(item) else "") for file, item in pairs)
    return np.array([name if name and matches(name) else "" for name in names])


def _name_words(name: str) -> str:
    """Returns the runs of letters and of digits, each between spaces."""
    return f" {' '.join(_NAME_WORD.findall(name))} "


def matched_captions(items: ItemData, rows: Iterable[int], filters: Filters) -> list[str]:
    """Picks each video's caption that holds most of what was asked for, else its first."""
    query = Query(f"{filters.search},{filters.with_words},{filters.uses}")

    def matches(caption: str) -> int:
        shows = bool(filters.attribute) and filters.attribute in attributes_in(caption)
        return query.count_in(caption) + int(shows)

    return [max(items.dataset.captions[row], key=matches) for row in rows]


def evenly_spread(count: int, most: int) -> Ints:
    """Returns up to `most` positions in a list of `count`, with its first and last."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def topic_table(built: Snapshot) -> pd.DataFrame:
    """Lists each topic's `name`, `coherence`, and `shares`: its distinctive words' probabilities.

    Words that categorise people, as by ethnicity, are removed from names and shares, because pages
    rank the topics by human score. The rows here stay in the topic model's order.
    """
    stored = built.entry("topics").table("topics")
    shares = [
        {word: share for word, share in zip(*pair, strict=True) if not categorises_people(word)}
        for pair in zip(stored["words"], stored["probabilities"], strict=True)
    ]
    names = [", ".join(list(words)[:NAMING_WORDS]) for words in shares]
    return pd.DataFrame({"name": names, "coherence": stored["coherence"], "shares": shares})


def topic_centres(items: ItemData) -> dict[int, Floats]:
    """Returns the middle of each topic's videos on the map."""
    main, places = items.video_topics["main"], items.video_topics["map"]
    return {t: np.median(places[main == t], axis=0) for t in np.unique(main[main >= 0]).tolist()}
