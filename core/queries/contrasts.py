"""Runs a word contrast (a hypothesis test) on a stored data set, with `--adjust` covariates."""

from collections.abc import Sequence

import pandas as pd

from core.data.covariates import column_names, covariates, whole_names
from core.errors import UserError, name_some
from core.evaluation.contrast import ATTRIBUTES, HeldFixed, WordContrast, contrast
from core.explain.attributes import attributes, attributes_defined_by
from core.store.built import BuiltDataset
from core.store.run_records import RunKind
from core.tables.headers import name_key
from core.text.search import Query

ALL_ATTRIBUTES, TOPIC, ACTION = "attributes", "topic", "action"
WORDS, RUN = "words:", "run:"


def contrast_of(
    built: BuiltDataset,
    target: str,
    words: Sequence[str],
    against: Sequence[str] = (),
    adjust: Sequence[str] = (),
    split: str = "train",
) -> WordContrast:
    """Compares the videos that have any of `words` with another set, with `adjust` held fixed.

    See `core.evaluation.contrast.contrast` for the videos that are left out, and `held_fixed` for
    the names that `adjust` takes.
    """
    items = built.require_items()
    fixed = held_fixed(built, target, adjust, [*words, *against], split)
    return contrast(items.dataset, items.index, target, words, against, fixed, split)


def adjustable(built: BuiltDataset, target: str) -> dict[str, str]:
    """Returns each name that `adjust` takes, other than sets of words, with a label for a list."""
    dataset = built.require_items().dataset
    own = {name: name for name in column_names(dataset)}
    others = {ALL_ATTRIBUTES: "all attributes", TOPIC: TOPIC}
    others |= {ACTION: ACTION} if dataset.videos["action"].any() else {}
    others |= {name: f"attribute: {one.label}" for name, one in attributes().items()}
    others |= {RUN + run.name: f"prediction of {run.name}" for run in built.runs_for(target)}
    taken = set(map(name_key, own))
    return own | {name: label for name, label in others.items() if name_key(name) not in taken}


def held_fixed(
    built: BuiltDataset,
    target: str,
    adjust: Sequence[str],
    words: Sequence[str] = (),
    split: str = "train",
) -> HeldFixed:
    """Builds the columns that a contrast adjusts for, from the names in `adjust`.

    A name is one of the user's columns, one scene attribute, `attributes` for all of them, `topic`,
    `action`, `words:W+W` or `run:NAME`. An attribute whose own word list holds any of `words` is
    not held fixed unless it is named, since that would hide the words' effect. An unknown name
    raises `UserError`, as does a run that is not out-of-fold if `split` is train.
    """
    items = built.require_items()
    own, others = _own_and_others(built, adjust)
    columns = covariates(items.dataset, own)
    names, notes = list(columns.columns), list[str]()

    def unused(name: str) -> str:
        return unused(f"{name}_") if name in column_names(items.dataset) else name

    present = pd.DataFrame(items.attributes_present, columns=list(attributes()), dtype=float)
    defined = attributes_defined_by(words).difference(others)
    for name in others:
        if name == ALL_ATTRIBUTES:
            label, values = ATTRIBUTES, present.drop(columns=list(defined))
        elif name in attributes():
            label, values = _quoted(name), present[[name]]
            if name in attributes_defined_by(words):
                notes.append(f"These words define {label}, so holding it fixed hides their effect.")
        else:
            label, values = _other_column(built, target, name, split, notes)
        names.append(label)
        for column, cells in values.items():
            columns[unused(str(column))] = cells
    if defined:
        left_free = ", ".join(_quoted(name) for name in attributes() if name in defined)
        notes.append(f"Attributes that these words define are not held fixed: {left_free}.")
    rest = present.drop(columns=list(defined)).rename(columns=unused)
    labels = {unused(name): _quoted(name) for name in attributes()}
    return HeldFixed(
        names, columns, rest.drop(columns=columns.columns, errors="ignore"), labels, notes
    )


def _quoted(attribute: str) -> str:
    return f"“{attributes()[attribute].label}”"


def _own_and_others(built: BuiltDataset, adjust: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separates the user's columns from the other names. Where both fit, a column wins."""
    dataset = built.require_items().dataset
    known = {name_key(name): name for name in (ALL_ATTRIBUTES, TOPIC, ACTION, *attributes())}
    known |= {name_key(one.label): name for name, one in attributes().items()}
    own_keys = set(map(name_key, column_names(dataset)))
    own, others = [], []
    for name in whole_names(dataset, adjust):
        if name_key(name) in own_keys:
            own.append(name)
        elif name_key(name) in known or name.lower().startswith((WORDS, RUN)):
            others.append(known.get(name_key(name), name))
        else:
            own.append(name)  # It may be part of a name that holds a comma.
    if unknown := [name for name in whole_names(dataset, own) if name_key(name) not in own_keys]:
        raise UserError(
            f"There is no column '{unknown[0]}'. Choose from: "
            f"{name_some(column_names(dataset), 30)}; or {ALL_ATTRIBUTES}, {TOPIC}, {ACTION}, "
            f"{WORDS}W+W, "
            f"{RUN}NAME; or one attribute: {', '.join(attributes())}."
        )
    return own, list(dict.fromkeys(others))


def _other_column(
    built: BuiltDataset, target: str, name: str, split: str, notes: list[str]
) -> tuple[str, pd.DataFrame]:
    """Returns the label and the column of a topic, an action, a set of words or a prediction."""
    items = built.require_items()
    videos = items.dataset.videos
    if name == TOPIC:
        main = [
            f"topic {number + 1}" if number >= 0 else "none"
            for number in items.video_topics["main"]
        ]
        return TOPIC, pd.DataFrame({TOPIC: main})
    if name == ACTION:
        if not videos["action"].any():
            raise UserError(f"{built.name} has no action labels to hold fixed.")
        return ACTION, videos[["action"]].replace("", None)
    if name.lower().startswith(WORDS):
        words = [word.strip() for word in name[len(WORDS) :].split("+") if word.strip()]
        uses = Query(",".join(words)).videos(items.index, items.dataset.captions)
        if not uses.any():
            raise UserError(f"No video is described with any of '{name[len(WORDS) :]}'.")
        column = "_".join(["words", *words]).replace(" ", "_")
        return f"the use of {' or '.join(words)}", pd.DataFrame({column: uses.astype(float)})
    run = built.run(name[len(RUN) :].strip(), target)
    if split == "train" and not run.out_of_fold:
        raise UserError(
            f"The predictions of {run.name} are not out-of-fold, so they may hold the very scores "
            "that are compared. Choose another run, or the split dev."
        )
    if run.kind is RunKind.WORDS:
        notes.append(f"{run.name} reads these very words, so its prediction holds their effect.")
    return f"the prediction of {run.name}", pd.DataFrame({f"run_{run.name}": run.predictions})
