"""Which column of a new data set plays which part."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import streamlit as st

from core.data.dataset import score_range
from core.data.media_folder import caption_columns, file_column
from core.data.targets import read_scores, target_columns
from core.data.trials import UNKNOWN
from core.tables import columns
from core.tables.choices import NONE, Choices, Names
from core.tables.reader import SUFFIXES, Table
from dashboard import commands, pickers


class Answers(NamedTuple):
    choices: Choices
    splits: dict[str, Path]
    """The uploaded dev and test tables."""


def choose_for_table(path: Path, scores: Path | None) -> Answers | None:
    """For a table of captions, and perhaps one of scores. None until every column is settled."""
    form = pickers.Form(path)
    table = scored = pickers.preview(path, choices := form.reading())
    if scores:
        choices = replace(choices, scores_sheet=pickers.Form(scores).sheet(st, "Sheet of scores"))
        scored = pickers.read(scores, replace(choices, sheet=choices.scores_sheet), "scores")
    holder, places = scored if columns.named_for(scored, "group") else table, st.columns(4)
    text = form.column(
        places[0], "Caption column", table, lambda: ", ".join(columns.text_columns(table))
    )
    item = form.column(
        places[2], "Id column", table, lambda: columns.id_column(table, None, bool(scores)), True
    )
    group = form.column(
        places[3], "Group column", holder, lambda: columns.optional_column(holder, "group"), True
    )
    taken = [text, item, group]
    score = form.column(
        places[1], "Score column", scored, lambda: ", ".join(target_columns(scored, taken).values())
    )
    return _with_study(form, table, scored, choices, [text, score, item, group])


def choose_for_media(path: Path) -> Answers | None:
    """For the table that names clips or pictures. None until every column is settled."""
    form = pickers.Form(path)
    table = pickers.preview(path, choices := form.reading())
    finders: dict[str, Callable[[], str | None]] = {
        "Caption column": lambda: ", ".join(caption_columns(table)),
        "Score column": lambda: columns.score_columns(table, None, [file_column(table)])[0],
        "Id column": lambda: columns.optional_column(table, "id"),
        "Group column": lambda: columns.optional_column(table, "group"),
    }
    chosen = [
        form.column(place, label, table, find, label != "Score column")
        for place, (label, find) in zip(st.columns(4), finders.items(), strict=True)
    ]
    return _with_study(form, table, table, choices, chosen)


def _with_study(
    form: pickers.Form, table: Table, scored: Table, choices: Choices, chosen: list[str | None]
) -> Answers | None:
    text, score, item, group = chosen
    names = scored.columns
    with pickers.folded(pickers.STUDY):
        first, second, third = st.columns(4), st.columns(4), st.columns(4)
        texts = form.several(first[0], "Further captions", table.columns)
        targets = form.several(first[1], "Further targets", names)
        choices = replace(
            choices,
            text_column=_all_of(table, text, texts),
            score_column=_all_of(scored, score, targets),
            id_column=item,
            group_column=group,
            viewers_column=form.several(first[2], "Viewers column", names),
            split_column=form.one(first[3], "Split column", [*table.columns, NONE]),
            participant_column=form.one(second[0], "Participant column", [*names, UNKNOWN, NONE]),
            repeat_column=form.one(second[1], "Repeat column", [*names, NONE], True),
            score_labels=second[2].text_input("Score labels", placeholder="low, high") or None,
        )
        low = third[0].number_input("Lowest possible score", value=None, placeholder="automatic")
        high = third[1].number_input("Highest possible score", value=None, placeholder="automatic")
        uploads = {
            split: place.file_uploader(f"{split.capitalize()} table", list(SUFFIXES))
            for split, place in zip(("dev", "test"), st.columns(2), strict=True)
        }
    if None in chosen:
        return None
    splits = {split: commands.save_upload(upload) for split, upload in uploads.items() if upload}
    if (low is None) != (high is None):
        scored = replace(scored, choices=choices)
        found = [read_scores(scored, column) for column in target_columns(scored, []).values()]
        lowest, highest = score_range(np.concatenate(found))
        low, high = min(lowest, 0) if low is None else low, highest if high is None else high
    scale = None if low is None or high is None else (low, high)
    return Answers(replace(choices, score_range=scale), splits)


def _all_of(table: Table, chosen: str | None, further: tuple[str, ...] | None) -> Names:
    """The reader may have suggested a series of columns, which it then finds again by itself."""
    if chosen in (*table.columns, NONE):
        return (chosen, *further) if chosen and further and chosen != NONE else further or chosen
    return (*(chosen or "").split(", "), *further) if further else None
