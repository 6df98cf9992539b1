"""One video: the clip, its captions explained, every run's prediction, and its neighbours."""

import mimetypes

import numpy as np
import streamlit as st

from core.data.media import local_thumbnail, local_video
from core.explain.html import render
from core.explain.wording import ordinal
from core.store.built import BuiltDataset
from dashboard import state, store, ui
from dashboard.store import Context

NEIGHBOURS = 5


def show(context: Context, video_id: str) -> None:
    built, dataset = context.built, context.built.dataset
    if (row := _rows(built).get(video_id)) is None:
        ui.warn(f"{built.name} has no video '{video_id}'.")
        return
    video, human = dataset.videos.iloc[row], dataset.scores(context.target)
    ui.heading(f"Video {video_id}")
    facts = [
        f"Split: {video['split']}" + f", fold {video['fold'] + 1}" * bool(video["fold"] >= 0) + "."
    ]
    facts.append(
        "It has no human score."
        if np.isnan(human[row])
        else f"Human score: {ui.figure(human[row], context.digits)}"
    )
    if np.isfinite(viewers := video.get(f"annotations_{context.target}", np.nan)):
        facts[-1] += f", from {viewers:.0f} viewers"
    facts[-1] = facts[-1].rstrip(".") + "."
    ui.say(" ".join(facts) + f" Action: {video['action']}." * bool(video["action"]))
    left, right = st.columns([3, 2], gap="large")
    with left:
        _captions(context, row, int(video["fold"]))
        ui.section("Most similar training videos")
        others = dataset.in_split("train") & (np.arange(len(human)) != row)
        ui.video_table(context, built.index.similar(dataset.captions[row], others, NEIGHBOURS))
    with right:
        _player(dataset.media_folder, video_id, video["file"], video["url"])
        _predictions(context, row)
        ui.topic_mix(built, store.video_topics(built)["mix"][row])


@store.cached
def _rows(built: BuiltDataset) -> dict[str, int]:
    return {video_id: row for row, video_id in enumerate(built.dataset.ids)}


def _captions(context: Context, row: int, fold: int) -> None:
    built, captions = context.built, context.built.dataset.captions[row]
    if not (models := {run.name: run for run in context.word_models}):
        ui.say(*captions)
        return
    run = models[state.switch("Model", "model", list(models))]
    held_out = str(fold) in run.facts["calibrations"]
    scorer = store.fold_scorer(built, run, fold) if held_out else store.scorer(built, run)
    explanation = scorer.explain(captions)
    ui.html(
        render("caption", explanation, clickable=True, compact=True)
        + render("legend", explanation.model),
        on_word=lambda position: state.follow(ui.word_url(explanation.words[position].term)),
    )
    ui.html(render("headline", explanation) + render("steps", explanation))
    ui.note(
        f"Explained by the model of fold {fold + 1}, which never saw this video."
        if held_out
        else f"Explained by the full model, fitted on {run.facts['final_fit']}."
    )


def _player(folder: str, video_id: str, file: str, url: str) -> None:
    if path := local_video(folder, video_id, file):
        st.video(path, mimetypes.guess_type(path)[0] or "video/mp4")
        return
    if thumbnail := local_thumbnail(folder, video_id, file):
        st.image(thumbnail)
    if not url.startswith(("http://", "https://")):
        ui.note("There is no file for this video. To play clips, build with --media FOLDER.")
    elif st.button("Play from the web", f"play_{video_id}"):
        st.video(url)
        ui.note("If nothing plays, the link is dead, as many old ones are.")
    else:
        ui.note(f"Playing contacts {url.split('/')[2]}. Many old links are dead.")


def _predictions(context: Context, row: int) -> None:
    human, cells, surprise = context.built.dataset.scores(context.target)[row], [], None
    for run in context.built.runs_for(context.target):
        value = run.predictions[row]
        if "surprise" in run.facts and np.isfinite(value):
            share = 100 * np.mean(run.predictions[np.isfinite(run.predictions)] < value)
            surprise = f"Surprise: {value:.1f} nats, the {ordinal(share)} percentile."
        error = value - human if run.facts["on_scale"] else None
        cells.append(
            (
                ui.run_link(run.name),
                ui.figure(value, context.digits),
                ui.figure(error, context.digits, True),
            )
        )
    ui.table(["Run", "#Prediction", "#Error"], cells)
    ui.note(surprise or "The perplexity run has not measured this video's surprise.")
