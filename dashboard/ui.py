"""Draws text, tables, links and downloads as escaped HTML, never as Streamlit's Markdown.

It also formats figures, makes links between pages, plays local clips, and has the browser keep a
tab's choices across a reload.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pandas as pd
import streamlit as st

from core.arrays import Floats, Ints
from core.data.clips import local_video
from core.digests import digest
from core.errors import Remedy, UserError
from core.explain.explanation import SimilarVideo
from core.render.html import render, signed
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.run_records import RunKind, StoredRun
from core.tables.spreadsheet import to_csv
from core.text.related import related_words
from dashboard import clip_server, controls, state, store
from dashboard.store import Context, ItemContext

_SCRIPT = (files("dashboard") / "browser.js").read_text("utf-8")
SPLIT_LABELS = {"oof": "train, out-of-fold", "dev": "dev"}
HOW_TO_GET_SCORES = (
    "This view needs videos with human scores, which the starter may not pass on. "
    "Fetch TRECVid with one press on Videos, or add Memento10k or your own table."
)
HOW_TO_ASK = (
    "A comma means any of these, and words together are a phrase. Any inflection of a word counts, "
    "unless you put it in double quotes."
)


class Link(NamedTuple):
    text: str
    url: str


class Preview(NamedTuple):
    clip: str
    jpeg: bytes


def _to_browser(key: str, data: dict[str, object], **listeners: Any) -> Any:
    block = st.components.v2.component(
        "memlens_block", html='<div class="ml-root"></div>', js=_SCRIPT, isolate_styles=False
    )
    # Streamlit refuses a key that holds "__", as the random token of a clip may.
    return block(key=digest(key), data=data, **listeners)


def begin() -> None:
    """Starts the numbering of a rerun's blocks of markup."""
    st.session_state["blocks"] = 0


def html(markup: str, name: str | None = None) -> None:
    """Draws markup, which must come from the templates. With a `name` it stays mounted."""
    st.session_state["blocks"] += 1
    _to_browser(f"block-{name or st.session_state['blocks']}", {"html": markup})


def go(url: str, once: str) -> None:
    """Follows a link for the user, one time for each `once`."""
    with controls.hidden_area(once):
        _to_browser(f"go-{once}", {"once": once, "go": url})


def reveal(key: str, once: str) -> None:
    """Scrolls the container with this key into view, one time for each `once`."""
    with controls.hidden_area(f"reveal {key}"):
        _to_browser(f"reveal-{key}", {"once": once, "reveal": key})


@st.fragment
def persist_across_reloads() -> None:
    """Has the browser keep what the tab remembers, and hand it back to the session of a reload."""
    session = st.session_state.setdefault("session", uuid.uuid4().hex)
    data: dict[str, object] = {"remember": state.remembered(), "session": session}
    with controls.hidden_area("remembered"):
        _to_browser("remembered", data, on_recalled_change=_take_recalled)
    if state.must_reopen():
        st.rerun()


def _take_recalled() -> None:
    with suppress(msgspec.ValidationError):
        earlier = st.session_state[digest("remembered")].get("recalled")
        state.take_remembered(msgspec.convert(earlier, dict[str, state.Choices]))


def links(*targets: Link) -> None:
    """Draws links that look like buttons."""
    html(render("buttons", targets))


def note(*texts: str, tone: str = "note") -> None:
    """Draws each text that is not empty as a paragraph, muted by default."""
    if any(texts):
        st.html(render("notes", list(filter(None, texts)), tone))


def say(*texts: str) -> None:
    """Draws text as `note` does, in plain type."""
    note(*texts, tone="plain")


def warn(*texts: str) -> None:
    """Draws text as `note` does, as a warning."""
    note(*texts, tone="warning")


def problem(error: UserError, prefix: str = "") -> None:
    """Shows an error as a warning, after the words `prefix`."""
    warn(prefix + error_text(error))


@contextmanager
def problems_in_view() -> Iterator[None]:
    """Shows a user's error at the end of a long form, and scrolls to it."""
    try:
        yield
    except UserError as error:
        with st.container(key="question"):
            problem(error)
        reveal("question", once=digest(str(error)))


def error_text(error: UserError) -> str:
    """Returns the cause and the remedies.

    Each names the page's control, or else the command line.
    """
    return " ".join([error.cause, *map(_on_page, error.remedies)])


def _on_page(remedy: Remedy) -> str:
    if not remedy.option.label:
        return f"{str(remedy).removesuffix('.')}, on the command line."
    to_type = f": {' and '.join(remedy.values)}" if remedy.values else ""
    return f"{remedy.action} with “{remedy.option.label}”{to_type}."


def heading(text: str) -> None:
    """Draws a heading that may hold users' text."""
    st.html(render("heading", text))


def section(title: str) -> None:
    """Draws a small heading. It is read as Markdown, so it must not hold users' text."""
    st.markdown(f"##### {title}", anchors=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Draws a table whose cells may be links. A header that starts with `#` marks figures."""
    html(
        render(
            "table",
            [h.removeprefix("#") for h in headers],
            list(rows),
            [h.startswith("#") for h in headers],
        )
    )


def figure(value: float | None, digits: int = 3, sign: bool = False) -> str:
    """Returns a number as text, or a dash if there is none."""
    if value is None or pd.isna(value):
        return "–"
    return signed(value, digits) if sign else f"{value:z.{digits}f}".replace("-", "−")


def between(low: float | None, high: float | None, digits: int = 3, sign: bool = False) -> str:
    """Returns an interval as text, or a dash if there is none."""
    return (
        "–"
        if low is None or pd.isna(low)
        else f"{figure(low, digits, sign)} to {figure(high, digits, sign)}"
    )


def go_button(label: str, page: str, /, **choices: object) -> None:
    """Draws a link to a page with these choices."""
    links(Link(label, state.link(page, **choices)))


def download(label: str, name: str, make: Callable[[], str | pd.DataFrame]) -> None:
    """Draws a button that downloads what `make` returns.

    The file is made in the rerun that the click starts, so it holds what is on screen. Streamlit's
    own button keeps its file on the server, where any session's reruns may delete it.
    """
    if not controls.button(label, f"download {name}"):
        return
    try:
        made = make()
    except UserError as error:
        problem(error)
        return
    # Excel needs the byte-order mark.
    text = made if isinstance(made, str) else "\ufeff" + to_csv(made)
    once = uuid.uuid4().hex
    with controls.hidden_area(once):
        _to_browser(f"file-{once}", {"once": once, "file": {"name": name, "text": text}})


def download_svg(name: str, make: Callable[[], str], label: str = "Download SVG") -> None:
    """Draws the button that downloads a chart. `name` goes into the file's name."""
    download(label, f"memlens-{name}.svg", make)


def preview(items: ItemData, row: int) -> Preview:
    """Returns a table's cell that plays a video's local clip, or else shows any thumbnail."""
    video_id, file = items.dataset.videos.iloc[row][["id", "file"]]
    path = local_video(items.dataset.media_folder, video_id, file)
    plays = path and not _why_unplayable(path)
    return Preview(clip_server.url_of(path) if path and plays else "", items.thumbnail(row))


def can_play(path: Path) -> bool:
    """Returns whether a browser can play the clip. If not, a note says why."""
    obstacle = _why_unplayable(path)
    note(obstacle)
    return not obstacle


def _why_unplayable(path: Path) -> str:
    from core.media.frames import clip_facts

    try:
        if clip_facts(path).plays_in_browser:
            return ""
    except UserError as error:
        return str(error)
    return f"Browsers do not play the format of {path.name}. MP4 with H.264 would play."


def player(path: Path) -> None:
    """Draws a player for a local clip."""
    url = clip_server.url_of(path)
    html(render("player", url), url)


def needs_videos() -> None:
    """Says that the view needs a data set with videos, and links to Data."""
    note(HOW_TO_GET_SCORES, tone="verdict")
    go_button("Add a data set", "data")


def offer_related(items: ItemData, key: str, words: tuple[str, ...]) -> None:
    """Draws links that add a word of similar meaning to the query in the box `key`."""
    related = _related(items, words) if words else []
    links(
        *(Link(f"+ {w}", state.change(**{key: ", ".join([*words, w])}, page="")) for w in related)
    )


@store.cached
def _related(items: ItemData, words: tuple[str, ...]) -> list[str]:
    return related_words(words, items.index, most=6)


def word_url(term: str) -> str:
    """Returns the address of a term on Words."""
    return state.link("words", term=term)


def video_link(video_id: str) -> Link:
    """Returns a link to a video's own view."""
    return Link(video_id, state.link("videos", video=video_id))


def run_label(run: StoredRun) -> str:
    """Returns a run's name with what it is, for a list to choose from."""
    trained = f", trained on {' and '.join(run.trained_on)}" if run.trained_on else ""
    summary = "Imported predictions" if run.kind is RunKind.IMPORTED else run.summary
    return f"{run.name}: {summary}{trained}"


def run_link(name: str, split: str = "oof") -> Link:
    """Returns a link to a run's own view."""
    return Link(name, state.link("runs", runs_view="One run", run=name, split=SPLIT_LABELS[split]))


def caption_link(caption: str) -> Link:
    """Returns a link that scores the caption. Each of its lines is a wording."""
    boxes = {key: text for key, text in state.wordings(caption.split("\n")).items() if text}
    return Link(caption, state.link("score", **boxes))


def topic_link(built: BuiltDataset, topic: int) -> Link | str:
    """Returns a link to a topic, or a dash for a video with none."""
    if topic < 0:
        return "–"
    name = store.topic_names(built)[topic]
    return Link(name, state.link("topics", topic=name))


def video_table(context: ItemContext, rows: Ints) -> None:
    """Lists these videos with their first captions and human scores."""
    dataset = context.items.dataset
    human = dataset.scores(context.target)
    table(
        ["Video", "Caption", "#Human score"],
        [
            (video_link(dataset.ids[r]), dataset.captions[r][0], context.format.score(human[r]))
            for r in rows
        ],
    )


def similar_videos(context: Context, videos: list[SimilarVideo], url: Callable[[str], str]) -> None:
    """Lists the best and the worst remembered of some similar videos, or says that none is."""
    if videos:
        html(render("similar", videos, context.format, url))
    else:
        note("No training video is much like this one.")


def topic_mix(built: BuiltDataset, mix: Floats) -> None:
    """Lists the topics that stand out in a mix."""
    main = [topic for topic in (-mix).argsort()[:4].tolist() if mix[topic] > 1.5 / len(mix)]
    if main:
        table(
            ["Topic", "#Share"], [(topic_link(built, topic), f"{mix[topic]:.0%}") for topic in main]
        )
    else:
        note("No topic stands out: the topic model knows too few of these words.")
