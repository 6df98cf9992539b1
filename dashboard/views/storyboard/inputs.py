"""Where a storyboard's shots come from, files or typed lines, and how an edit is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.errors import has_extra, how_to_add
from core.files import MEDIA_SUFFIXES
from core.storyboard.shot import Shot
from dashboard import commands, state, store, ui, uploads
from dashboard.uploads import MOST_FILES, Upload
from dashboard.views.score.compare import MOST_TYPED, split_captions

EXAMPLE = """\
Mist hangs over a lake in the hills.
A woman ties her shoes on a wooden pier.
A dog steals her sandwich and runs.
She chases the dog through a field.
The two of them share an ice cream."""
POLL_SECONDS = 0.7


@dataclass(frozen=True)
class Editable:
    shot: Shot
    key: str
    with_caption: Callable[[str], dict[str, object]]
    """The choices that give this shot another caption."""
    clip: str = "none"
    is_awaited: bool = False
    """A machine's caption is on its way."""


def choose() -> tuple[list[Editable], dict[str, Upload]]:
    """The shots, and the files that they are from."""
    keys, edits = state.hidden_list("clip"), state.hidden_list("edit")
    drop, beside = st.columns([2, 3], gap="large")
    with drop:
        _uploader()
    with beside, state.hidden_area("typed") if keys else st.container():
        typed = state.text(
            "Or type one shot a line",
            "shots",
            EXAMPLE,
            lines=True,
            max_chars=MOST_TYPED,
            height=150,
        )
    if not keys:
        lines = split_captions(typed)
        return [
            Editable(Shot((line,)), f"line {at}", partial(_with_line, lines, at))
            for at, line in enumerate(lines)
        ], {}
    files = {key: found for key in keys if (found := uploads.find(key))}
    seen = _progress(files)
    shots = [one for key, file in files.items() for one in _shots_of(key, file, edits)]
    with beside:
        _list_files(keys, files)
        if any(busy for *_, busy in seen):
            _follow(files, seen)
    return shots, files


def _uploader() -> None:
    # A new key empties it, so the address alone says which files are in the storyboard.
    key = f"drop {st.session_state.setdefault('drops', 0)}"
    label = "Drop in clips or pictures. They stay on this machine."
    st.file_uploader(label, list(MEDIA_SUFFIXES), True, key, on_change=_take, args=(key,))
    ui.warn(st.session_state.pop("refusal", ""))


def _take(key: str) -> None:
    keys, dropped = st.session_state["clip"], st.session_state[key]
    st.session_state["drops"] += 1
    if len(keys) + len(dropped) > MOST_FILES:
        st.session_state["refusal"] = (
            f"A storyboard holds up to {MOST_FILES} files. For more, use `memlens score`."
        )
        return
    root = store.cache().root
    added = [uploads.add(commands.file_name(upload), upload.getvalue(), root) for upload in dropped]
    state.put("clip", list(dict.fromkeys([*keys, *added])))


def _list_files(keys: list[str], files: dict[str, Upload]) -> None:
    removals = [
        ui.Link(f"Remove {file.path.name}", state.change(clip=[k for k in keys if k != key]))
        for key, file in files.items()
    ]
    ui.links(*removals, ui.Link("Start again", state.change(clip=[], edit=[], title="")))
    if len(files) < len(keys):
        ui.warn(
            "memlens no longer holds some of this storyboard's files: it keeps none once it "
            "stops. Drop them in again, and your edits return."
        )
    ui.warn(*(file.problem for file in files.values()))
    if failures := {file.caption_problem for file in files.values()} - {""}:
        ui.warn(*failures, "You can type the captions yourself.")
        st.button("Try captioning again", on_click=_retry, args=(files,))
    if files and not has_extra("neural"):
        ui.note(f"Type what each shot shows. {how_to_add('neural', 'Captioning')}", tone="verdict")


def _retry(files: dict[str, Upload]) -> None:
    for file in files.values():
        file.caption_problem = ""


def _progress(files: dict[str, Upload]) -> list[tuple[int, int, bool]]:
    return [(len(file.shots), file.captioned, file.is_busy) for file in files.values()]


@st.fragment(run_every=POLL_SECONDS)
def _follow(files: dict[str, Upload], seen: list[tuple[int, int, bool]]) -> None:
    for file in files.values():
        file.keep_going()
    if st.session_state.get("drawn_whole") and _progress(files) != seen:
        st.rerun()
    shots, captioned, _ = map(sum, zip(*seen, strict=True))
    st.progress(captioned / max(shots, 1))
    if not all(file.is_cut for file in files.values()):
        ui.note(f"Cutting into shots: {shots} so far.")
    elif captioned:
        ui.note(f"Captioned {captioned} of {shots} shots.")
    else:
        ui.note("Loading the captioning model. The first time, this downloads 0.5 GB.")


def _shots_of(key: str, file: Upload, edits: list[str]) -> list[Editable]:
    """An edit is the shot's key, a space, and its caption."""
    edited = {name: caption for name, _, caption in (edit.partition(" ") for edit in edits)}
    shots = []
    for number, shot in enumerate(list(file.shots)):
        name = f"{key}.{number}"
        shown = shot.described_as(edited[name]) if name in edited else shot
        is_awaited = file.will_caption and not shown.captions
        shots.append(Editable(shown, name, partial(_with_edit, name), key, is_awaited))
    return shots


def _with_edit(name: str, caption: str) -> dict[str, object]:
    """An empty caption brings the machine's back."""
    others = [edit for edit in st.session_state["edit"] if not edit.startswith(f"{name} ")]
    return {"edit": [*others, f"{name} {caption}"] if caption.strip() else others}


def _with_line(lines: list[str], at: int, caption: str) -> dict[str, object]:
    return {"shots": "\n".join(filter(None, [*lines[:at], caption, *lines[at + 1 :]])) or " "}
