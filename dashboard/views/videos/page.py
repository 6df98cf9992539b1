"""The Videos page: a searchable list of videos, with human scores, predictions and errors.

It also opens one video's own view. The starter, which ships with memlens, has no videos, so there
the page lists example captions and offers to download TRECVid.
"""

import math
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import Mask
from core.data.public import PUBLIC
from core.errors import counted
from core.explain.score_table import apart_from, score_table
from core.planning.requests import FetchRequest
from core.queries.browsing import Filters, matched_captions, matched_names, matching, video_table
from core.render.html import render
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from core.text.search import Query
from core.text.tokens import split_list
from dashboard import controls, frame, job_controls, state, store, ui
from dashboard.store import Context, ItemContext
from dashboard.views.videos import filtering, one_video, own_columns

PAGE = 25
ORDERS = {
    "Largest error": ("size", False),
    "Most overrated": ("error", False),
    "Most underrated": ("error", True),
    "Highest human score": ("human", False),
    "Lowest human score": ("human", True),
    "Highest prediction": ("predicted", False),
    "Lowest prediction": ("predicted", True),
}


def show() -> None:
    """Draws the page."""
    context = frame.start("Where is the model right, and wrong?", mention_jobs=False)
    if with_items := context.with_items():
        _with_videos(with_items)
    else:
        _without_videos(context)


def _with_videos(context: ItemContext) -> None:
    built = context.built
    frame.mention_news(context)
    names = [run.name for run in [*built.models(context.target), *built.runs_for(context.target)]]
    if not names:
        ui.warn("This target has no run yet.")
        ui.go_button("Build one", "data")
        return
    # The list's controls are drawn even under an open video, so that Back to all videos has them.
    opened = state.get("video")
    with controls.hidden_area("list") if opened else st.container():
        run, chips = _list(context, list(dict.fromkeys(names)), visible=not opened)
    if opened:
        back = ui.Link("Back to all videos", state.change(video="", explained_by=""))
        ui.html(render("buttons", [back]) + chips)
        one_video.show(context, run, opened)


def _list(context: ItemContext, names: list[str], visible: bool) -> tuple[StoredRun, str]:
    """Draws the search, the filters and the matching videos.

    Returns the chosen run, and the markup of the filters that are on.
    """
    items = context.items
    main, side = st.columns([5, 2], gap="medium")
    with main:
        first, second, third = st.columns([2, 1, 1])
        with first:
            search = controls.text(
                "Search captions, ids or file names",
                "search",
                resets=["page"],
                placeholder="cat, dog, playing guitar",
            )
        with second:
            run = context.built.run(
                controls.select("Run", "run", names, resets=["page", "picked"]), context.target
            )
        with third:
            order = controls.select("Sort by", "order", list(ORDERS), resets=["page"])
            column, ascending = ORDERS[order]
        if column in ("size", "error") and not run.on_scale:
            ui.note(
                f"{run.name} is not on the human scores' scale, so it has no errors to sort by."
            )
        if visible:
            ui.offer_related(items, "search", split_list(search))
    videos = _videos(items, run)
    with side:
        plot_place = st.container()
        filters = filtering.choose(context, run, videos, search, plot_place)
        columns, by_column = own_columns.choose(items)
        cells = own_columns.values(items)
    filters = replace(filters, by_column=by_column)
    found = videos[_matching(context.built, run, filters)]
    with main:
        chips = filtering.chips(context, run, filters)
        if chips and visible:
            ui.html(chips)
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(f"{_summary(context, found, videos)} {_by_name(items, found, search)}")
            page = controls.pages(max(math.ceil(len(found) / PAGE), 1))
        if visible and len(found):
            ordered = found.loc[found[column].sort_values(ascending=ascending, kind="stable").index]
            _rows(
                context,
                run,
                ordered.iloc[(page - 1) * PAGE : page * PAGE],
                filters,
                cells[columns],
            )
            ui.download(
                "Download rows",
                "memlens-videos.csv",
                lambda: _export(context, run, ordered, filters),
            )
    if visible:
        with plot_place:
            filtering.plot(
                context,
                run,
                videos[_matching(context.built, run, replace(filters, box=None))],
                filters,
            )
    return run, chips


@store.cached
def _videos(items: ItemData, run: StoredRun) -> pd.DataFrame:
    videos = video_table(items, run)
    return videos.assign(size=videos["error"].abs())


@store.cached
def _matching(built: BuiltDataset, run: StoredRun, filters: Filters) -> Mask:
    items = built.require_items()
    return matching(built, run, _videos(items, run), own_columns.values(items), filters)


def _export(
    context: ItemContext, run: StoredRun, found: pd.DataFrame, filters: Filters
) -> pd.DataFrame:
    table = found.drop(columns=["size", "x", "y"]).assign(
        caption=matched_captions(context.items, found.index, filters),
        topic=found["topic"] + 1,
        run=run.name,
        target=run.target,
    )
    return table.join(apart_from(own_columns.values(context.items), table.columns))


def _summary(context: ItemContext, found: pd.DataFrame, videos: pd.DataFrame) -> str:
    if found.empty:
        return f"No video matches. {ui.HOW_TO_ASK}"
    count = counted(len(found), "video")
    if found["human"].isna().all():
        return f"{count}, with no human scores."
    # Splits may differ in their mean, so a list is compared with those that it is from.
    splits = found.dropna(subset="human")["split"].unique()
    others = videos[videos["split"].isin(splits)]
    mean, overall = (context.format.addend(part["human"].mean()) for part in (found, others))
    which = (
        f" of {' and '.join(splits)}" if others["human"].count() < videos["human"].count() else ""
    )
    is_part = found["human"].count() < others["human"].count()
    against = f", against {overall} for all{which}" if is_part else ""
    scored = found["human"].count()
    whose = f" of the {scored:,} that have one:" if scored < len(found) else ""
    return f"{count}. Mean human score{whose} {mean}{against}."


def _by_name(items: ItemData, found: pd.DataFrame, search: str) -> str:
    named = np.count_nonzero(_matched_names(items, search)[found.index])
    return f"The file's name matches in {named:,}." if named else ""


_matched_names = store.cached(matched_names)


def _rows(
    context: ItemContext,
    run: StoredRun,
    videos: pd.DataFrame,
    filters: Filters,
    cells: pd.DataFrame,
) -> None:
    """Draws the videos: as a gallery where there are pictures, else as a table."""
    dataset, of_human, of_run = context.items.dataset, context.format, context.format_of(run)
    captions = matched_captions(context.items, videos.index, filters)
    shown = videos.assign(caption=captions, name=dataset.videos["file"]).to_dict("records")
    pictures = list(map(context.items.thumbnail, videos.index))
    if any(pictures) and controls.switch("Layout", "layout", ["Gallery", "Table"]) == "Gallery":
        cards = [
            {
                "url": state.change(video=one["id"]),
                "picture": picture,
                "name": PurePath(one["name"]).name or one["id"],
                "caption": one["caption"],
                "figures": f"Human {of_human.score(one['human'])}, "
                f"predicted {of_run.score(one['predicted'])}",
            }
            for one, picture in zip(shown, pictures, strict=True)
        ]
        ui.html(render("gallery", cards))
    else:
        names = _matched_names(context.items, filters.search)[videos.index]
        if (names != "").any():
            cells = apart_from(cells, pd.Index(["File"])).loc[videos.index].assign(File=names)
        rows = [
            (
                ui.Link(one["id"], state.change(video=one["id"])),
                one["caption"],
                of_human.score(one["human"]),
                of_run.score(one["predicted"]),
                of_human.difference(one["error"]),
                one["split"],
                *map(own_columns.cell, cells.loc[row]),
            )
            for row, one in zip(videos.index, shown, strict=True)
        ]
        ui.table(
            [
                "Video",
                "Caption",
                "#Human",
                "#Predicted",
                of_human.with_unit("#Error"),
                "Split",
                *(f" {name}" for name in cells.columns),
            ],
            rows,
        )
    if dataset.machine_captioned.any():
        ui.note(dataset.source)


def _without_videos(context: Context) -> None:
    """Draws the starter's example captions, and offers to fetch a data set with videos."""
    trecvid = PUBLIC["trecvid"]
    ui.note(
        f"The starter holds no videos. {trecvid.title} has {trecvid.holds}, most with human "
        f"scores, from github.com/{trecvid.repository}.",
        tone="verdict",
    )
    if "trecvid" in store.cache().names():
        ui.go_button("Open TRECVid", "videos", dataset="trecvid")
    elif job_controls.button("Fetch TRECVid", "trecvid"):
        job_controls.start("Fetching TRECVid", "trecvid", FetchRequest("trecvid"))
    job_controls.show("trecvid", then="videos")
    ui.section("Meanwhile: model-written captions, with predictions and no human scores")
    search = controls.text("Search captions", "search")
    query = Query(search)
    scored = _scored_examples(context.built, context.built.model(None, context.target))
    rows = [
        (
            ui.caption_link(row["text"]),
            context.format.score(row["score"]),
            context.format.score_range(row["low"], row["high"]),
            row["raises"],
            row["lowers"],
        )
        for row in scored.to_dict("records")
        if query.count_in(row["text"]) or not search.strip()
    ]
    if rows:
        ui.table(["Caption", "#Predicted", "#80% interval", "Raised by", "Lowered by"], rows)
    else:
        ui.warn("No example matches. Try another word.")


@store.cached
def _scored_examples(built: BuiltDataset, run: StoredRun) -> pd.DataFrame:
    scores = score_table(store.model(built, run), store.examples())
    return scores.sort_values("score", ascending=False)
