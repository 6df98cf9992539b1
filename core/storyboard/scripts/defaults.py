"""Whether each label of a script's text is seen, unseen or in doubt."""

import re
from collections import defaultdict

from core.storyboard.scripts import labels
from core.storyboard.scripts.labels import (
    AFTER_DASH,
    BEFORE_DASH,
    BRACKETS,
    CLOSING,
    FIXED,
    NO_LABEL,
    OPENING,
    SCENE_HEADING,
)
from core.storyboard.scripts.script import Part

_UNKNOWN_MARKUP = re.compile(r"^[(\[{]|[<>=]")
_ALWAYS_ASKED = (OPENING, CLOSING, BEFORE_DASH, AFTER_DASH)

# None stands for doubt.
Defaults = dict[str, bool | None]


def defaults_of(parts: list[Part]) -> Defaults:
    """Decides each label by its name, its texts and the other labels of the script."""
    texts: dict[str, list[str]] = defaultdict(list, {NO_LABEL: []})
    for part in parts:
        texts[part.label] += [part.text] * bool(part.text)
    has_visual = any(map(labels.is_visual, texts))
    defaults = {label: _default(label, lines, has_visual) for label, lines in texts.items()}
    left = [label for label in texts if texts[label] and defaults[label] is not False]
    if len(left) == 1 and labels.may_be_visual(left[0]):
        defaults[left[0]] = True
    if texts[NO_LABEL] and not has_visual:
        defaults |= _of_unlabelled(texts[NO_LABEL], has_brackets=BRACKETS in texts)
    return defaults


def _default(label: str, texts: list[str], has_visual: bool) -> bool | None:
    if label in FIXED:
        return FIXED[label]
    if labels.is_visual(label) or labels.is_unseen(label):
        return labels.is_visual(label)
    if has_visual:
        return None if labels.may_be_visual(label) or label == BRACKETS else False
    if label in (SCENE_HEADING, BRACKETS, NO_LABEL):
        return True
    return False if label not in _ALWAYS_ASKED and labels.is_speaker(label, texts) else None


def _of_unlabelled(texts: list[str], has_brackets: bool) -> Defaults:
    """Decides whether lines with no label are seen.

    Lines with no label may be speech, above all where other lines stand in brackets.
    """
    is_spoken = any(map(labels.is_spoken, texts))
    if has_brackets:
        return {NO_LABEL: False} if is_spoken else {NO_LABEL: None, BRACKETS: None}
    return {NO_LABEL: None} if is_spoken or any(map(_UNKNOWN_MARKUP.search, texts)) else {}
