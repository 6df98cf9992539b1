"""Flags a script's scored lines that may be speech, sound or a title. They are still scored."""

import re
from collections.abc import Sequence

from core.storyboard.scripts.labels import is_spoken
from core.text.scan import scan
from core.text.scene_classifier import margins
from core.text.tokens import split_words

# The classifier cannot judge a shorter sentence apart from its line.
MIN_WORDS = 3
# The classifier was fitted on captions, which often mention sound, so it does not doubt these.
_SOUND = re.compile(
    r"(?i)\b(music|song|soundtrack|jingle|sounds?|sfx|hear[sd]?|voice|voice.?over|narrat\w+"
    r"|says|said|saying|asks|replies|tells|whispers|shouts|murmurs|mutters|explains|announces"
    r"|piano|guitar|cello|violins?|strings|drums?|drumroll|bass|synths?|orchestra\w*|choir|chords?"
    r"|melody|tune|theme|beat|sting|fanfare|silence|noise|ambien\w+|applause|laughter"
    r"|echo(es|ing)?|hum(s|ming)?|buzz\w*|beep\w*|chim(es?|ing)|whoosh\w*|rumbl\w+|thud)\b"
)
_UNKNOWN_LABEL = re.compile(r"[^\W\d][\w.'’ ]{0,30}(\(.*\))?:\s")


def doubted_lines(lines: Sequence[str]) -> set[str]:
    """Returns the lines that the classifier of scene descriptions doubts, whole or in a sentence.

    It also returns lines that mention sound, read like speech, or start with an unknown label.
    """
    pieces = [
        (line, piece)
        for line in dict.fromkeys(lines)
        for piece in {line, *re.split(r"(?<=[.!?])\s+", line)}
        if len(split_words(piece)) >= (MIN_WORDS if piece != line else 2)
    ]
    found = margins(scan([piece for _, piece in pieces]), len(pieces)).tolist() if pieces else ()
    doubted = {line for (line, _), margin in zip(pieces, found, strict=True) if margin < 0}
    return doubted | {
        line
        for line in lines
        if _SOUND.search(line) or is_spoken(line) or _UNKNOWN_LABEL.match(line)
    }
