"""The form that previews a data set from a table or a folder, and builds it in a background job.

If the name is taken, the form starts from the choices that this data set was built with, and asks
before the build replaces anything.
"""

from pathlib import Path
from typing import Any

import streamlit as st

from core.data.source_options import ADDITIONAL_TABLES, Sources
from core.data.sources import is_published, own_tables, table_of_media
from core.digests import digest
from core.errors import UserError, name_some, require_extra
from core.numbers import plain_number
from core.options import NAME, to_builtins
from core.planning.losses import describe_losses
from core.planning.plans import DataPlan, plan_data, remembered_choices, stored_table
from core.planning.requests import BuildRequest
from core.store.built import BuiltDataset
from core.store.cache import suggest_name
from core.tables.reader import SUFFIXES
from core.tables.table import Table
from dashboard import access, controls, job_controls, state, store, ui
from dashboard.forms import OptionForm
from dashboard.uploads import save_upload
from dashboard.views.data.roles import choose_for_media, choose_for_table


def show(path: Path, scores: Path | None) -> None:
    """Draws the form, the preview of what it would build, and the button that builds it."""
    if not path.exists():
        raise UserError(f"There is no folder or file {path}. Check the path.")
    name = st.text_input(NAME.label, _usual_name(path)).strip()
    name_was_seen = st.session_state.get("previewed name") == name
    st.session_state["previewed name"] = name
    stored = _stored(name)
    with st.container():
        request = _ask(name, path, scores, stored)
    if request is None:
        ui.note("Choose the columns that are still open. Id and group may be none.", tone="verdict")
        return
    plan = _plan(stored, request)
    with st.container():
        _preview(plan, stored)
    label = "Replace" if plan.losses else "Rebuild" if stored else "Build"
    pressed = job_controls.button(label, "build")
    if plan.losses:
        lost = describe_losses(plan.losses)
        ui.warn(f"This would take away from “{name}”: {lost}. To keep both, choose another name.")
        if pressed:
            job_controls.start_if_agreed(f"Building {name}", "build", request, plan.losses)
    # A name that was typed just before the click may have brought a recipe that nobody saw.
    elif pressed and (stored is None or name_was_seen):
        job_controls.start(f"Building {name}", "build", request)


def _usual_name(path: Path) -> str:
    """Suggests a name: that of the data set built from this path, the open one if several were."""
    built_from_it = [
        built.name
        for built in store.readable_datasets()
        if built.manifest.recipe and built.manifest.recipe.sources.data == path
    ]
    opened = state.shown("dataset")
    return opened if opened in built_from_it else next(iter(built_from_it), suggest_name(path))


def _stored(name: str) -> BuiltDataset | None:
    store.cache().folder(name)
    if name not in store.cache().names():
        return None
    if access.is_shared():
        raise UserError(f"There is a data set “{name}” already. Choose another name.")
    ui.note(f"The choices below are those that “{name}” was built with.")
    return store.open_dataset(name)


def _ask(
    name: str, path: Path, scores: Path | None, stored: BuiltDataset | None
) -> BuildRequest | None:
    """Draws the controls. Returns None until every column is settled."""
    if is_published(path):
        return BuildRequest.parse(name, {"data": path, "scores": scores})
    kept = {part: stored_table(stored, part) for part in ADDITIONAL_TABLES if stored}
    dropped = [part for part, table in kept.items() if table and not _stays(name, part, table)]
    of_scores = scores or (None if "scores" in dropped else kept.get("scores"))
    form = OptionForm(str(path))
    if stored:
        files = {part: table for part, table in kept.items() if isinstance(table, Path)}
        files |= {"data": path} | ({"scores": scores} if scores else {})
        form.stored = remembered_choices(stored.recipe, files).mentioned
    of_media = table_of_media(path, of_scores)
    if of_media is not None:
        assert isinstance(of_media, Path | Table)
        expander, is_settled = choose_for_media(form, of_media)
    else:
        captions, scores_beside = own_tables(path)
        expander, is_settled = choose_for_table(form, captions, of_scores or scores_beside)
    tables = {"data": path, "scores": scores} | _uploaded_splits(expander)
    # An empty control leaves the choice to the reader, whatever the recipe said.
    emptied = [option for option, value in form.values.items() if value is None]
    given = form.values | tables | {"forget": dropped + emptied}
    return BuildRequest.parse(name, given) if is_settled else None


def _stays(name: str, part: str, table: Path | Table) -> bool:
    label = f"Keep its {part} table, {controls.as_label(table.name)}, unless I upload another"
    return st.checkbox(label, True, key=f"keep {part} of {name}")


def _uploaded_splits(place: Any) -> dict[str, Path | None]:
    uploads = {
        split: column.file_uploader(Sources.option(split).label, list(SUFFIXES))
        for split, column in zip(("dev", "test"), place.columns(2), strict=True)
    }
    return {split: save_upload(upload) if upload else None for split, upload in uploads.items()}


def _preview(plan: DataPlan, stored: BuiltDataset | None) -> None:
    """Shows what the build would store: its splits, its targets and its first items."""
    dataset = plan.dataset
    sizes = ", ".join(
        f"{count:,} {split}" for split, count in dataset.videos["split"].value_counts().items()
    )
    scales = "; ".join(
        f"{target} from {plain_number(low)} to {plain_number(high)}"
        for target, (low, high) in dataset.ranges.items()
    )
    ui.note(f"Ready: {sizes} items. Scale: {scales}.", tone="verdict")
    runs = stored.run_names if stored and not plan.holds_other_items else []
    kept = f"Its runs stay, and are brought up to date: {name_some(runs, 12)}." if runs else ""
    ui.note(*dataset.notes, *plan.notes, plan.changes, kept)
    if dataset.awaits_captions:
        require_extra("neural", "Building from clips or pictures")
        ui.note(
            "Each file is looked at on this machine, in a second or two a keyframe. The "
            "picture model is downloaded once (0.8 GB by default), and so is any captioner. A "
            "build that is cancelled goes on where it stopped."
        )


def _plan(stored: BuiltDataset | None, request: BuildRequest) -> DataPlan:
    sources = (stored.recipe.sources if stored else Sources()).updated(request.sources)
    paths = [
        path for path in sources.mentioned.values() if isinstance(path, Path) and path.exists()
    ]
    files = [file for path in paths for file in (path, *(path.iterdir() if path.is_dir() else ()))]
    versions = [file.lstat().st_mtime_ns for file in files]
    return _cached_plan(
        digest(to_builtins(request), versions, str(store.cache().root), store.stamp()),
        stored,
        request,
    )


@store.cached
def _cached_plan(key: str, _stored: BuiltDataset | None, _request: BuildRequest) -> DataPlan:  # noqa: ARG001
    """Plans the data of a build, once for each `key`.

    Streamlit leaves arguments that start with an underscore out of the cache's key.
    """
    return plan_data(_stored, _request)
