"""Videos: what is in the data, and where is the model wrong?"""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import Floats, Ints
from core.explain.tables import score_table
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from dashboard import charts, state, store, ui
from dashboard.store import Context
from dashboard.views import video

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
ANY = "any"


def show(context: Context) -> None:
    built = context.built
    if not built.has_videos:
        _examples(context)
        return
    if chosen := state.get("video"):
        st.button("Back to all videos", on_click=state.forget, args=("video",))
        video.show(context, chosen)
        return
    runs = [run.name for run in [*built.models(context.target), *built.runs_for(context.target)]]
    if not runs:
        ui.warn("This target has no run yet.")
        ui.go_button("Build one", "data")
        return
    first, second, third = st.columns([2, 1, 1])
    with first:
        query = state.text("Search captions or ids", "search", forgets=["page"])
    with second:
        run = built.run(state.select("Run", "run", list(dict.fromkeys(runs))), context.target)
    with third:
        order = state.select("Sort by", "order", list(ORDERS), forgets=["page"])
    videos = _filtered(context, run, query)
    _plot(context, run, videos)
    if picked := state.get_all("picked", in_url=False):
        videos = videos[videos["id"].isin(picked)]
        st.button(f"Clear the selection of {len(picked):,} points", on_click=_clear_selection)
    column, ascending = ORDERS[order]
    _table(
        context, videos.loc[videos[column].sort_values(ascending=ascending, kind="stable").index]
    )


@store.cached
def _videos(built: BuiltDataset, run: StoredRun) -> pd.DataFrame:
    dataset = built.dataset
    human = dataset.scores(run.target)
    error = run.predictions - human if run.facts["on_scale"] else np.full(len(human), np.nan)
    return dataset.videos[["id", "split", "action"]].assign(
        caption=[captions[0] for captions in dataset.captions],
        topic=store.video_topics(built)["main"],
        human=human,
        predicted=run.predictions,
        error=error,
        size=np.abs(error),
    )


@store.cached
def _searchable(built: BuiltDataset) -> "pd.Series[str]":
    return pd.Series(
        ["\n".join(captions).casefold() for captions in built.dataset.captions], dtype="str"
    )


def _filtered(context: Context, run: StoredRun, query: str) -> pd.DataFrame:
    built, videos = context.built, _videos(context.built, run)
    keep = np.ones(len(videos), bool)
    if query := query.strip():
        keep &= (
            _searchable(built).str.contains(query.casefold(), regex=False).to_numpy()
            | (videos["id"] == query).to_numpy()
        )
    names = store.topic_names(built)
    columns = iter(st.columns(5))
    with next(columns):
        split = state.select(
            "Split", "split_filter", [ANY, *videos["split"].unique()], forgets=["page"]
        )
    with next(columns):
        numbers = [str(number + 1) for number in range(len(names))]
        topic = state.select(
            "Topic",
            "topic_filter",
            [ANY, *numbers],
            None,
            lambda n: n if n == ANY else names[int(n) - 1],
            ["page"],
        )
    with next(columns):
        action = state.select(
            "Action",
            "action",
            [ANY, *sorted(filter(None, videos["action"].unique()))],
            forgets=["page"],
        )
    for name, wanted in {
        "split": split,
        "topic": topic if topic == ANY else int(topic) - 1,
        "action": action,
    }.items():
        if wanted != ANY:
            keep &= (videos[name] == wanted).to_numpy()
    for name, label in {"human": "Human score", "error": "Error (predicted − human)"}.items():
        least, most = float(videos[name].min()), float(videos[name].max())
        with next(columns):
            if least < most and (span := state.span(label, name, least, most)):
                keep &= videos[name].between(*span).to_numpy()
    if term := state.get("uses"):
        keep &= np.isin(np.arange(len(keep)), built.index.videos_with(term))
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(f"Only videos described with “{term}”.")
            st.button("Drop this filter", on_click=state.forget, args=("uses", "page"))
    return videos[keep]


def _plot(context: Context, run: StoredRun, videos: pd.DataFrame) -> None:
    kind = state.switch("Plot", "plot", ["Predicted against human", "Map of topics"])
    if kind != "Map of topics":
        videos = videos.dropna(subset=["human", "predicted"])
    if videos.empty:
        return
    shown = videos.loc[charts.sample_rows(videos.index.to_numpy())]
    labels, human = shown["caption"].str.slice(0, 70).tolist(), shown["human"].to_numpy()
    if kind == "Map of topics":
        places = store.video_topics(context.built)["map"][shown.index]
        figure = charts.video_map(places, human, labels, _landmarks(context.built))
    else:
        titles = (f"Predicted by {run.name}", "Human score")
        figure = charts.scatter(
            shown["predicted"].to_numpy(), human, labels, titles, run.facts["on_scale"]
        )
    key = f"video_chart_{st.session_state.get('selections_cleared', 0)}"
    charts.draw(figure, key, on_select=partial(_pick, key, shown["id"]))
    sampled = f" It shows a sample of {len(shown):,}; filter to see the rest." * (
        len(shown) < len(videos)
    )
    ui.note(
        f"Drag over the plot to list those videos.{sampled} Training videos are predicted by the "
        "fold model that did not see them."
    )


@store.cached
def _landmarks(built: BuiltDataset) -> dict[str, Floats]:
    arrays = store.video_topics(built)
    names = store.table(built, "topics", "topics")["name"]
    present: Ints = np.unique(arrays["main"][arrays["main"] >= 0])
    return {
        names[t].partition(",")[0]: np.median(arrays["map"][arrays["main"] == t], axis=0)
        for t in present.tolist()
    }


def _pick(key: str, ids: "pd.Series[str]") -> None:
    state.put("picked", *ids.iloc[st.session_state[key]["selection"]["point_indices"]])
    state.forget("page")


def _clear_selection() -> None:
    state.forget("picked", "page")
    # A chart keeps its selection for as long as it keeps its key.
    st.session_state["selections_cleared"] = st.session_state.get("selections_cleared", 0) + 1


def _table(context: Context, videos: pd.DataFrame) -> None:
    if videos.empty:
        ui.warn("No video matches. Widen the search or the filters.")
        return
    pages = -(-len(videos) // PAGE)
    page = min(max(int(asked), 1), pages) if (asked := state.get("page")).isdecimal() else 1
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.say(f"{len(videos):,} videos, page {page:,} of {pages:,}")
        st.button("Previous", on_click=state.put, args=("page", page - 1), disabled=page == 1)
        st.button("Next", on_click=state.put, args=("page", page + 1), disabled=page == pages)
        export = videos.drop(columns="size").assign(topic=videos["topic"] + 1)
        ui.download("Download rows", "memlens-videos.csv", lambda: export)
    rows = [
        (
            ui.video_link(row["id"]),
            row["caption"],
            row["split"],
            ui.topic_link(context.built, row["topic"]),
            *(
                ui.figure(row[name], context.digits, name == "error")
                for name in ("human", "predicted", "error")
            ),
        )
        for row in videos.iloc[(page - 1) * PAGE : page * PAGE].to_dict("records")
    ]
    ui.table(["Video", "First caption", "Split", "Topic", "#Human", "#Predicted", "#Error"], rows)


def _examples(context: Context) -> None:
    ui.needs_videos()
    ui.section("Meanwhile: model-written captions, with predictions and no human scores")
    query = state.text("Search captions", "search").strip().casefold()
    scored = _scored_examples(context.built, context.built.model(None, context.target))
    rows = [
        (
            ui.caption_link(row["text"]),
            ui.figure(row["score"]),
            ui.between(row["low"], row["high"]),
            row["raises"],
            row["lowers"],
        )
        for row in scored.to_dict("records")
        if query in row["text"].casefold()
    ]
    if rows:
        ui.table(["Caption", "#Predicted", "#80% interval", "Raised by", "Lowered by"], rows)
    else:
        ui.warn("No example matches. Try another word.")


@store.cached
def _scored_examples(built: BuiltDataset, run: StoredRun) -> pd.DataFrame:
    return score_table(map(store.scorer(built, run).explain, store.examples())).sort_values(
        "score", ascending=False
    )
