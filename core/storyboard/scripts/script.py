"""A parsed script, and its split into shots.

Each piece of text has a label, such as "Visual" or "VO". A label is *seen* if its text describes
the picture, and only that text is scored.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from core.errors import Remedy, UserError
from core.options import Names, option
from core.storyboard.scripts.doubts import doubted_lines
from core.storyboard.scripts.labels import DIRECTION, NO_LABEL, USUAL_COLUMNS, is_seen, label_key
from core.storyboard.shot import Shot
from core.tables.choices import Choices, listed


@dataclass(frozen=True)
class ScriptChoices(Choices):
    """What a user may say about a script, beside how its table is read."""

    seen: Names = option("Seen", "A label or column that describes the picture; or none.")
    unseen: Names = option("Unseen", "A label or column that does not; or none.")

    @property
    def answers(self) -> dict[str, bool]:
        """Whether each label that the user named is seen. One named both ways is an error."""
        seen, unseen = ({label_key(name) for name in listed(n)} for n in (self.seen, self.unseen))
        if both := seen & unseen:
            raise UserError(f"The label '{min(both)}' cannot be both seen and unseen.")
        return dict.fromkeys(seen, True) | dict.fromkeys(unseen, False)

    @property
    def column_names(self) -> list[str]:
        return [*super().column_names, *USUAL_COLUMNS, *listed(self.seen)]


@dataclass(frozen=True)
class Part:
    """A line of a script, or a piece of one.

    Attributes:
        label: As `label_key` gives it.
        text: What is scored if the label is seen.
        typed: What is kept as unscored text if it is not.
        prefix: What is kept as unscored text if it is, such as "Visual:".
        is_heading: Whether it is a scene heading.
        is_aside: Whether it stands in parentheses or beside a quotation, as sound cues often do.
    """

    label: str
    text: str
    typed: str
    prefix: str = ""
    is_heading: bool = False
    is_aside: bool = False


def direction(typed: str) -> Part:
    """Returns a part that is never scored, such as a shot's number or a camera term."""
    return Part(DIRECTION, "", typed)


@dataclass
class Segment:
    """What may be a shot. Unless it `is_numbered`, one with nothing seen joins its neighbour."""

    parts: list[Part] = field(default_factory=list)
    is_numbered: bool = False


@dataclass
class Lines:
    """One shot of a script.

    Attributes:
        seen: The lines that are scored.
        unscored: All its other text.
        doubted: Seen lines that may not describe the picture.
    """

    seen: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)

    def shot(self) -> Shot:
        """Returns it as a shot, in which all that is seen is one description."""
        earlier = [line if line[-1] in ".!?…,;" else f"{line}." for line in self.seen[:-1]]
        text = " ".join([*earlier, *self.seen[-1:]])
        doubted = tuple(line for line in self.doubted if line in self.seen)
        return Shot((text,) if text else (), unscored=tuple(self.unscored), doubted=doubted)


@dataclass
class Script:
    """A script's films as labelled parts.

    Attributes:
        source: The file's name, for messages.
        films: Each film's segments, by its name.
        defaults: Whether each label is seen. None for a table's column that must be asked about.
        is_plain_list: Whether each line is simply one shot, with nothing to check.
    """

    source: str
    films: dict[str, list[Segment]]
    defaults: dict[str, bool | None]
    is_plain_list: bool = False

    @classmethod
    def of(cls, films: dict[str, list[Segment]], source: str) -> "Script":
        """Returns a script in which the lists of labels decide what is seen."""
        script = cls(source, films, {})
        script.defaults = {part.label: is_seen(part.label) for part in script._parts()}
        return script

    def examples(self) -> dict[str, str]:
        """Returns the first text under each label that the user may switch."""
        parts = [part for part in self._parts() if part.label != DIRECTION and part.text]
        first = {part.label: part.text for part in reversed(parts)}
        return {part.label: first[part.label] for part in parts}

    def doubts(self, answers: Mapping[str, bool]) -> list[str]:
        """Returns the labels that neither the rules nor the answers settle."""
        settled = self.defaults | dict(answers)
        return [label for label in self.examples() if settled.get(label) is None]

    def split(self, answers: Mapping[str, bool]) -> dict[str, list[Lines]]:
        """Returns each film's shots. A label in doubt counts as unseen."""
        seen = {label for label, answer in (self.defaults | dict(answers)).items() if answer}
        parts = [part for part in self._parts() if part.label in seen and not part.is_heading]
        doubted = doubted_lines([part.text for part in parts])
        doubted |= {part.text for part in parts if part.is_aside}
        films = {name: _shots(segments, seen, doubted) for name, segments in self.films.items()}
        return {name: shots for name, shots in films.items() if shots}

    def settled(self, answers: Mapping[str, bool]) -> dict[str, list[Lines]]:
        """Like `split`, but raises `UserError` if a label is undecided or nothing is seen."""
        examples = self.examples()
        films = self.split(answers)
        if doubts := self.doubts(answers):
            cause = f"In {self.source}, it is not clear what describes the picture"
        elif not any(shot.seen for shots in films.values() for shot in shots):
            cause = f"Nothing in {self.source} describes the picture"
            doubts = list(examples)
        else:
            return films
        if not doubts:
            raise UserError(f"{self.source} holds no shot.")
        shown = "; ".join(f"'{label}', as in “{examples[label][:50]}”" for label in doubts)
        meaning = f" '{NO_LABEL}' stands for lines with no label." * (NO_LABEL in doubts)
        raise UserError(
            f"{cause}: {shown}.{meaning}",
            Remedy("Name those that do", ScriptChoices.option("seen"), values=tuple(doubts)),
            Remedy("And those that do not", ScriptChoices.option("unseen"), values=tuple(doubts)),
        )

    def _parts(self) -> Iterator[Part]:
        return (part for film in self.films.values() for one in film for part in one.parts)


def _shots(segments: Iterable[Segment], seen: set[str], doubted: set[str]) -> list[Lines]:
    shots = list[Lines]()
    leading = list[str]()
    for segment in segments:
        shown = [part.text for part in segment.parts if part.label in seen and part.text]
        kept = (_unscored(part, part.label in seen) for part in segment.parts)
        unscored = [text for text in kept if text]
        if shown or segment.is_numbered:
            shots.append(Lines(shown, leading + unscored, [t for t in shown if t in doubted]))
            leading = []
        else:
            (shots[-1].unscored if shots else leading).extend(unscored)
    return shots or [Lines([], leading)] * bool(leading)


def _unscored(part: Part, is_scored: bool) -> str:
    """Returns what is kept of a part beside any text that is scored."""
    return part.prefix or part.typed.removesuffix(part.text).strip() if is_scored else part.typed
