"""All HTML comes from autoescaped templates, so users' text stays text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Protocol, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.explain import wording
from core.explain.explanation import Explanation
from core.explain.tables import strongest_words, word_totals

# Orange and blue stay apart under every common kind of colour blindness.
RAISES, LOWERS, NEUTRAL, ACCENT = "#e08214", "#2b8cde", "#8a8f98", "#8a63d2"
MOST_STEPS = 8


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
    """Places are percentages of the drawing's width."""

    steps: list[Step]
    baseline: float
    score: float


def split_around(text: str, spans: Sequence[SpanT]) -> list[tuple[str, SpanT | None]]:
    """Each span with the text before it, then the text after the last."""
    ends = [0, *(span.end for span in spans)]
    pieces: list[tuple[str, SpanT | None]] = [
        (text[end : span.start], span) for end, span in zip(ends, spans, strict=False)
    ]
    return [*pieces, (text[ends[-1] :], None)]


def waterfall(explanation: Explanation) -> Waterfall:
    assert explanation.score is not None
    totals = word_totals(explanation)
    largest = sorted(totals, key=lambda pair: -abs(pair[1]))[:MOST_STEPS]
    values = [pair for pair in totals if pair in largest]
    if sum(word.contribution != 0 for word in explanation.words) > len(values):
        rest = sum(word.contribution for word in explanation.words) - sum(v for _, v in values)
        values.append(("other words", rest))
    if not explanation.exact:
        values.append(
            ("words together", explanation.score - explanation.baseline - sum(v for _, v in values))
        )
    levels = [explanation.baseline]
    for _, value in values:
        levels.append(levels[-1] + value)
    least, width = min(levels), max(max(levels) - min(levels), explanation.model.step)
    places = [2 + 96 * (level - least) / width for level in levels]
    steps = [
        Step(label, value, *sorted(places[i : i + 2])) for i, (label, value) in enumerate(values)
    ]
    return Waterfall(steps, places[0], places[-1])


def tint(value: float, step: float, colour: str | None = None) -> str:
    """A translucent colour, which reads on light and dark pages alike."""
    strength = min(abs(value) / step, 1) * 0.62
    return f"{colour or (RAISES if value > 0 else LOWERS)}{round(255 * strength):02x}"


def signed(value: float, digits: int = 3) -> str:
    return f"{value:+.{digits}f}".replace("-", "−")


@cache
def stylesheet() -> str:
    colours = f".ml{{--up:{RAISES};--down:{LOWERS};--grey:{NEUTRAL};--accent:{ACCENT}}}"
    return colours + (files("core.explain") / "templates" / "memlens.css").read_text("utf-8")


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("core.explain"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (split_around, waterfall, tint, signed, stylesheet, strongest_words)
    templates.globals.update(
        {helper.__name__: helper for helper in helpers}, wording=wording, ACCENT=ACCENT
    )
    return templates


def render(macro: str, *arguments: Any, **options: Any) -> str:
    """Calls one macro of `parts.html`."""
    return str(
        getattr(environment().get_template("parts.html").module, macro)(*arguments, **options)
    )


def render_card(explanation: Explanation) -> str:
    return render("standalone", explanation)
