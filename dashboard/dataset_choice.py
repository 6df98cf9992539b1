"""The two choices that persist across pages: the data set to browse, and the scoring model.

Both are `dataset` in the URL, and the page says which one is meant. The starter is the fitted data
set that ships with memlens. A public data set's model is much weaker on typed text than the
starter's, so it never scores text by default.
"""

from typing import Any

from core.data.public import PUBLIC
from dashboard import controls, state, store

BROWSED, SCORER = "browsed", "scorer"
SHARED_CHOICES = {BROWSED: ("dataset", "target"), SCORER: ("dataset", "target", "model")}
SCORING_PAGES = ("score", "storyboard")
# These name things of one data set or scale, and mean something else in the next.
TARGET_CHOICES = ("picked", "page", "human", "error", "stable", "covered_by", "largest_errors")
DATASET_CHOICES = (
    *TARGET_CHOICES,
    "video",
    "explained_by",
    "topic",
    "topic_filter",
    "action",
    "split_filter",
    "uses",
    "counted_by",
    "with_words",
    "without_words",
    "compared",
    "held_fixed",
    "adjust",
    "slices",
    "columns",
    "column:*",
)


def _purpose(page: str) -> str:
    return SCORER if page in SCORING_PAGES else BROWSED


def choose_dataset(place: Any) -> str:
    """Draws the choice of data set, and returns its name."""
    names = store.cache().names()
    scores_text = _purpose(state.page()) == SCORER
    default = next(name for name in names if not (scores_text and name in PUBLIC))
    with place:
        name = controls.select(
            "Data set", "dataset", names, default, resets=DATASET_CHOICES, is_scope=True
        )
    # The address always names the data set, so that a newer build moves no one.
    state.show("dataset", [name])
    state.keep_in_links(dataset=name)
    return name


def share(page: str) -> None:
    """Hands this page's data set or model on to the pages of its kind that the menu opens."""
    choices, purpose = state.remembered()[page], _purpose(page)
    if "dataset" in choices and not _has_own_model(choices):
        state.remembered()[purpose] = {
            key: choices[key] for key in SHARED_CHOICES[purpose] if key in choices
        }


def from_menu(page: str) -> state.Choices:
    """Returns the choices that the menu opens a page with: its last ones, on the shared data."""
    last, purpose = state.remembered().get(page, {}), _purpose(page)
    shared = state.remembered().get(purpose)
    if shared is None or _has_own_model(last):
        return dict(last)
    outdated: tuple[str, ...] = SHARED_CHOICES[purpose]
    if last.get("dataset") != shared["dataset"]:
        outdated += DATASET_CHOICES
    elif last.get("target") != shared.get("target"):
        outdated += TARGET_CHOICES
    for key in state.matching(last, outdated):
        del last[key]
    return last | shared


def _has_own_model(choices: state.Choices) -> bool:
    """Returns whether the choices open a saved board, which keeps its own model."""
    return choices.get("board", ["new"]) != ["new"]
