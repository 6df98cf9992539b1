"""Renders the Jinja templates, and computes the layouts that they draw.

All users' text is autoescaped.
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Protocol, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.explain import wording
from core.explain.evidence import Evidence
from core.explain.explanation import VideoExplanation
from core.explain.figures import (
    headline_words,
    is_slight,
    repeats_with_both_signs,
    rounded,
    word_totals,
)
from core.explain.score_format import PERCENT
from core.explain.vocabulary import NOT_A_SCENE
from core.numbers import plain_number
from core.render.calibration_plot import calibration_plot
from core.render.filmstrip import clock, filmstrip, jpeg_url
from core.render.scale import Scale
from core.storyboard.board import model_notes
from core.storyboard.caveats import caveats
from core.storyboard.edits import compare_films
from core.storyboard.finding import finding

# Orange and blue stay apart under every common kind of colour blindness.
RAISES, LOWERS, NEUTRAL, ACCENT = "#e08214", "#2b8cde", "#8a8f98", "#8a63d2"
MAX_STEPS = 6
# A word with such a status counts for nothing, and has the status in place of its figure.
NAMED_STATUSES = ("unknown", "negated", "withheld", "name")


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


SpanT = TypeVar("SpanT", bound=Span)


class Step(NamedTuple):
    label: str
    value: float
    left: float
    right: float


@dataclass(frozen=True)
class Waterfall:
    """A waterfall chart's layout. Positions are percentages of the drawing's width."""

    steps: list[Step]
    baseline: float
    score: float
    ticks: list[tuple[float, str]]


def split_around(text: str, spans: Sequence[SpanT]) -> list[tuple[str, SpanT | None]]:
    """Returns each span with the text before it, then the text after the last."""
    ends = [0, *(span.end for span in spans)]
    pieces: list[tuple[str, SpanT | None]] = [
        (text[end : span.start], span) for end, span in zip(ends, spans, strict=False)
    ]
    return [*pieces, (text[ends[-1] :], None)]


def waterfall(explanation: VideoExplanation) -> Waterfall:
    """Returns the steps from the baseline to the score.

    Round `explanation` first, so that they add up.

    At most `MAX_STEPS` words get a step, and the rest are summed as "other words". If the model's
    contributions do not add up to its score, the remainder is a last step, "words together".
    """
    assert explanation.score is not None
    totals = word_totals(explanation)
    largest = sorted(totals, key=lambda pair: -abs(pair[1]))[:MAX_STEPS]
    notable = [pair for pair in largest if not is_slight(pair[1], explanation.model)]
    values = [pair for pair in totals if pair in (notable or largest[:1])]
    rest = sum(word.contribution for word in explanation.words) - sum(v for _, v in values)
    if not math.isclose(rest, 0, abs_tol=1e-9 * explanation.model.step):
        values.append(("other words", rest))
    if not explanation.exact:
        values.append(
            ("words together", explanation.score - explanation.baseline - sum(v for _, v in values))
        )
    levels = [explanation.baseline]
    for _, value in values:
        levels.append(levels[-1] + value)
    scale = Scale(min(levels), max(*levels, min(levels) + explanation.model.step))
    places = list(map(scale.place, levels))
    steps = [
        Step(label, value, *sorted(places[i : i + 2])) for i, (label, value) in enumerate(values)
    ]
    return Waterfall(steps, places[0], places[-1], scale.score_ticks(explanation.model.format))


def weight_axis(rows: Sequence[Evidence], beside: Sequence[Evidence]) -> tuple[float, float]:
    """Returns where the bars' axis starts, and its length.

    A list `beside` them gets the same length.
    """
    least, most = _weight_ends(rows)
    other_least, other_most = _weight_ends(beside)
    length = max(most - least, other_most - other_least) or 1
    return (most - length if -least > most else least), length


def _weight_ends(rows: Sequence[Evidence]) -> tuple[float, float]:
    ends = [0.0, *(row.weight for row in rows)]
    ends += [end for row in rows if row.videos for end in (row.low, row.high)]
    return min(ends), max(ends)


def direction(text: str) -> str:
    """Returns the text's `dir`, by its first letter.

    A browser cannot tell, since each word is a box.
    """
    classes = (unicodedata.bidirectional(character) for character in text)
    first = next((kind for kind in classes if kind in ("L", "R", "AL")), "L")
    return "ltr" if first == "L" else "rtl"


def tint(value: float, step: float, colour: str | None = None) -> str:
    """Returns a translucent colour, which reads on light and dark pages alike."""
    strength = min(abs(value) / step, 1) * 0.62
    return f"{colour or (RAISES if value > 0 else LOWERS)}{round(255 * strength):02x}"


def signed(value: float, digits: int = 3) -> str:
    """Returns a figure with its sign, and a true minus."""
    return f"{value:+z.{digits}f}".replace("-", "−")


@cache
def stylesheet() -> str:
    """Returns the CSS that pages, reports and notebooks share."""
    colours = f".ml{{--up:{RAISES};--down:{LOWERS};--grey:{NEUTRAL};--accent:{ACCENT}}}"
    return colours + (files("core.render") / "templates" / "memlens.css").read_text("utf-8")


@cache
def environment() -> Environment:
    """Returns the autoescaping Jinja environment, with the helpers that templates call."""
    templates = Environment(
        loader=PackageLoader("core.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (
        calibration_plot,
        caveats,
        clock,
        direction,
        compare_films,
        model_notes,
        filmstrip,
        is_slight,
        jpeg_url,
        plain_number,
        rounded,
        split_around,
        waterfall,
        tint,
        stylesheet,
        headline_words,
        weight_axis,
    )
    templates.globals.update(
        {helper.__name__: helper for helper in helpers},
        wording=wording,
        NOT_A_SCENE=NOT_A_SCENE,
        PERCENT=PERCENT,
        NAMED_STATUSES=NAMED_STATUSES,
        finding_of=finding,
        ACCENT=ACCENT,
        RAISES=RAISES,
        LOWERS=LOWERS,
        NEUTRAL=NEUTRAL,
    )
    templates.tests["repeats_with_both_signs"] = repeats_with_both_signs
    return templates


def render(macro: str, *arguments: Any, **options: Any) -> str:
    """Calls a macro of `parts.html`, or of another template if named as `storyboard.strip`."""
    template, _, name = macro.rpartition(".")
    macros = environment().get_template(f"{template or 'parts'}.html").module
    return str(getattr(macros, name)(*arguments, **options))
