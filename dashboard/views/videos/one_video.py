"""The Videos page's view of one video: its clip, explained captions, predictions, neighbours."""

import numpy as np
import streamlit as st

from core.data.clips import local_video
from core.explain.wording import model_label, ordinal
from core.queries.similar import similar_videos
from core.render.html import render
from core.store.item_data import ItemData
from core.store.run_records import RunKind, StoredRun
from dashboard import controls, state, store, ui
from dashboard.store import ItemContext
from dashboard.views.videos import own_columns


def show(context: ItemContext, run: StoredRun, video_id: str) -> None:
    """Draws one video, explained by the run that the list showed."""
    items, dataset = context.items, context.items.dataset
    row = _rows(items).get(video_id)
    if row is None:
        ui.warn(f"{items.name} has no video '{video_id}'.")
        return
    # The list keeps its own run, since its filters and its order depend on that.
    by_name = {other.name: other for other in context.word_models}
    run = by_name.get(state.get("explained_by"), run)
    video = dataset.videos.iloc[row]
    ui.heading(f"Video {video_id}")
    ui.say(_facts(context, row))
    cells = own_columns.values(items).iloc[row].items()
    ui.note(" · ".join(f"{name}: {own_columns.cell(value)}" for name, value in cells))
    left, right = st.columns([3, 2], gap="large")
    with left:
        _captions(context, run, row, int(video["fold"]))
        similar = similar_videos(context.built, context.target, dataset.captions[row], row)
        ui.similar_videos(context, similar, lambda one: state.change(video=one))
    with right:
        _player(items, row)
        _predictions(context, row)
        ui.topic_mix(context.built, items.video_topics["mix"][row])


@store.cached
def _rows(items: ItemData) -> dict[str, int]:
    return {video_id: row for row, video_id in enumerate(items.dataset.ids)}


def _facts(context: ItemContext, row: int) -> str:
    video = context.items.dataset.videos.iloc[row]
    fold = f", fold {video['fold']}" if video["fold"] >= 0 else ""
    facts = [f"Split: {video['split']}{fold}."]
    human = video[context.target]
    if np.isnan(human):
        facts.append("It has no human score.")
    else:
        viewers = video.get(f"annotations_{context.target}", np.nan)
        source = f", from {viewers:.0f} viewers" if np.isfinite(viewers) else ""
        facts.append(f"Human score: {context.format.score(human)}{source}.")
    if context.items.dataset.machine_captioned[row]:
        facts.append(f"Its captions are machine-written, by {video['captioned_by']}.")
    return " ".join([*facts, f"Action: {video['action']}." if video["action"] else ""])


def _captions(context: ItemContext, run: StoredRun, row: int, fold: int) -> None:
    """Draws a video's captions, explained by a model that never saw it where there is one."""
    built, captions = context.built, context.items.dataset.captions[row]
    predicted = context.format_of(run).score(run.predictions[row])
    if not context.items.dataset.has_caption[row]:
        ui.note("It has no caption. A run that reads captions submits the average.", tone="verdict")
        return
    if run.kind is not RunKind.WORDS:
        ui.say(*captions)
        ui.note(f"{run.name} predicts {predicted}. It has no word weights.", tone="verdict")
        ui.links(
            *(
                ui.Link(f"Explain with {other.name}", state.change(explained_by=other.name))
                for other in context.word_models[:1]
            )
        )
        return
    model = store.fold_model(built, run, fold) if fold >= 0 else store.model(built, run)
    explanation = model.explain(captions)
    label = model_label(run.name)
    urls = [state.link("words", term=word.term, model=label) for word in explanation.words]
    words = render("caption", explanation, urls.__getitem__, compact=True)
    ui.html(words + render("legend", explanation.model, [explanation]))
    if explanation.score is None:
        ui.note(
            f"{run.name} knows no word here that says what is shown. Its prediction, {predicted}, "
            "is what it gives any such text.",
            tone="verdict",
        )
        return
    ui.html(render("headline", explanation, explanation.flags) + render("steps", explanation))
    if explanation.left_out:
        ui.note(
            "A caption that repeats another, or has no known word, is left out here. With all "
            f"captions, as on the leaderboard, the prediction is {predicted}."
        )
    ui.note(
        f"Explained by {run.name}, with the model of fold {fold}, which never saw this video."
        if fold >= 0
        else f"Explained by {run.name}, with the full model, fitted on {run.final_fit}."
    )


def _player(items: ItemData, row: int) -> None:
    video_id, file, url = items.dataset.videos.iloc[row][["id", "file", "url"]]
    path = local_video(items.dataset.media_folder, video_id, file)
    if path and ui.can_play(path):
        ui.player(path)
        return
    if thumbnail := items.thumbnail(row):
        st.image(thumbnail)
    if not url.startswith(("http://", "https://")):
        ui.note("" if thumbnail or path else "There is no file for this video.")
    elif controls.button("Play from the web", f"play_{video_id}"):
        st.video(url)
        ui.note("If nothing plays, the link is dead, as many old ones are.")
    else:
        ui.note(f"Playing contacts {url.split('/')[2]}. Many old links are dead.")


def _predictions(context: ItemContext, row: int) -> None:
    """Lists each run's prediction for one video."""
    human = context.items.dataset.scores(context.target)[row]
    cells = []
    surprise = None
    for run in context.built.runs_for(context.target):
        value = run.predictions[row]
        if run.kind is RunKind.SURPRISE and np.isfinite(value):
            share = 100 * np.mean(run.predictions[np.isfinite(run.predictions)] < value)
            surprise = f"Surprise: {value:.1f} nats, the {ordinal(share)} percentile."
        error = value - human if run.on_scale else None
        cells.append(
            (
                ui.run_link(run.name),
                context.format_of(run).score(value),
                context.format.difference(error),
            )
        )
    ui.table(["Run", "#Prediction", context.format.with_unit("#Error")], cells)
    ui.note(surprise or "The perplexity run has not measured this video's surprise.")
