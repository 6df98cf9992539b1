"""Blocks of HTML. Users' text goes through these, never through Streamlit's Markdown."""

import mimetypes
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

from core.arrays import Floats, Ints
from core.data.spreadsheet import to_csv
from core.errors import UserError
from core.explain.html import render, signed
from core.store.built import BuiltDataset
from dashboard import state, store
from dashboard.store import Context

# The markup comes from autoescaped templates. Links and clicked words are handed to Python.
_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".ml-root");
  root.innerHTML = data.html;
  root.onclick = (event) => {
    const link = event.target.closest("a[data-go]");
    const word = event.target.closest("[data-click]");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      setTriggerValue("action", { link: link.getAttribute("href") });
    } else if (word) {
      setTriggerValue("action", { word: word.dataset.click });
    }
  };
  root.onkeydown = (event) => {
    if (event.target.dataset.click && [" ", "Enter"].includes(event.key)) {
      event.preventDefault();
      event.target.click();
    }
  };
}
"""
HOW_TO_GET_SCORES = (
    "This view needs videos with human scores, which the starter may not pass on. "
    "Fetch TRECVid with one click, or add Memento10k or your own table."
)
CONTROLS = {
    "--header or --no-header": "“Header”",
    "--header": "“Header”",
    "--encoding": "“Encoding”",
    "--scores-sheet": "“Sheet of scores”",
    "--sheet": "“Sheet”",
    "--text-column": "“Caption column”",
    "--score-column": "“Score column”",
    "--id-column": "“Id column”",
    "say --group-column none": "set “Group column” to none",
    "--group-column": "“Group column”",
    "--score-range LOW HIGH": "the lowest and highest possible score",
    "--score-range": "the lowest and highest possible score",
    "--id-offset 100000": "100000",
    "--id-offset": "“Subtract from each id”",
    "--name": "“Name”",
    "--replace": "“Replace”",
}


class Link(NamedTuple):
    text: str
    url: str


def html(markup: str, on_word: Callable[[int], None] | None = None) -> None:
    st.session_state["blocks"] += 1
    key = f"block_{st.session_state['written'][0]}_{st.session_state['blocks']}"

    def act() -> None:
        action = st.session_state[key].get("action") or {}
        if "link" in action:
            state.follow(action["link"])
        elif "word" in action and on_word:
            on_word(int(action["word"]))

    block = st.components.v2.component(
        "memlens_block", html='<div class="ml-root"></div>', js=_SCRIPT, isolate_styles=False
    )
    block(key=key, data={"html": markup}, on_action_change=act)


def note(*texts: str, tone: str = "note") -> None:
    if any(texts):
        st.html(render("notes", list(filter(None, texts)), tone))


def say(*texts: str) -> None:
    note(*texts, tone="plain")


def warn(*texts: str) -> None:
    note(*texts, tone="warning")


def naming_controls(message: str) -> str:
    """A message of the command line, with each flag replaced by the control that stands for it."""
    for flag, control in CONTROLS.items():
        message = message.replace(flag, control)
    return message


def problem(error: UserError) -> None:
    warn(naming_controls(str(error)))


def heading(text: str) -> None:
    st.html(render("heading", text))


def section(title: str) -> None:
    st.markdown(f"##### {title}", anchors=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A header that starts with `#` marks a column of figures."""
    html(
        render(
            "table",
            [h.removeprefix("#") for h in headers],
            list(rows),
            [h.startswith("#") for h in headers],
        )
    )


def figure(value: float | None, digits: int = 3, sign: bool = False) -> str:
    if value is None or pd.isna(value):
        return "–"
    return signed(value, digits) if sign else f"{value:.{digits}f}".replace("-", "−")


def between(low: float | None, high: float | None, digits: int = 3, sign: bool = False) -> str:
    return (
        "–"
        if low is None or pd.isna(low)
        else f"{figure(low, digits, sign)} to {figure(high, digits, sign)}"
    )


def go_button(label: str, page: str, /, **choices: object) -> None:
    st.button(label, on_click=state.follow, args=(state.link(page, **choices),))


def download(label: str, name: str, make: Callable[[], str | pd.DataFrame]) -> None:
    """The file is made on the click. A table gets the byte-order mark that Excel needs."""

    def content() -> bytes:
        made = make()
        return made.encode() if isinstance(made, str) else to_csv(made).encode("utf-8-sig")

    st.download_button(label, content, name, mimetypes.guess_type(name)[0], on_click="ignore")


def needs_videos() -> None:
    note(HOW_TO_GET_SCORES, tone="verdict")
    go_button("Add a data set", "data")


def word_url(term: str) -> str:
    return state.link("words", term=term)


def video_link(video_id: str) -> Link:
    return Link(video_id, state.link("videos", video=video_id))


def run_link(name: str) -> Link:
    return Link(name, state.link("runs", runs_view="One run", run=name))


def caption_link(caption: str) -> Link:
    return Link(caption, state.link("score", caption=caption, score_view="Explain", word=""))


def topic_link(built: BuiltDataset, topic: int) -> Link | str:
    return (
        Link(store.topic_names(built)[topic], state.link("topics", topic=topic + 1))
        if topic >= 0
        else "–"
    )


def video_table(context: Context, rows: Ints) -> None:
    dataset = context.built.dataset
    human = dataset.scores(context.target)
    table(
        ["Video", "Caption", "#Human score"],
        [
            (video_link(dataset.ids[r]), dataset.captions[r][0], figure(human[r], context.digits))
            for r in rows
        ],
    )


def topic_mix(built: BuiltDataset, mix: Floats) -> None:
    main = [topic for topic in (-mix).argsort()[:4].tolist() if mix[topic] > 1.5 / len(mix)]
    if main:
        table(
            ["Topic", "#Share"], [(topic_link(built, topic), f"{mix[topic]:.0%}") for topic in main]
        )
    else:
        note("No topic stands out: the topic model knows too few of these words.")
