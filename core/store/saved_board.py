"""The record of a storyboard, and the changes that a user can make to it."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from core.files import unused_name

# How many removals can be undone.
MAX_REMOVALS = 10
VECTOR_TYPE = "<f4"


def new_key() -> str:
    """Returns a name for a board or a shot that nobody can guess."""
    return uuid.uuid4().hex[:12]


@dataclass
class SavedShot:
    """A shot as a board stores it: its film, its text, and any footage and picture vector."""

    key: str = field(default_factory=new_key)
    text: str = ""
    """What a person says is seen."""
    unscored: list[str] = field(default_factory=list)
    """A script's other lines for it."""
    film: str = ""
    """The name of its film. A board may hold several, side by side."""
    file: str = ""
    """The key of the file that it is from, if any."""
    start: float | None = None
    end: float | None = None
    frames: int = 0
    """How many pictures are kept for a model to look at."""
    vector: bytes | None = None
    """Of its frames, as `VECTOR_TYPE`. None until a model has looked, and empty if blank."""
    faults: list[str] = field(default_factory=list)
    machine_text: str = ""
    captioned_by: str = ""
    """The model that wrote `machine_text`."""
    struck: list[str] = field(default_factory=list)
    """The words seen that a person says are wrong."""


@dataclass
class SavedFile:
    key: str
    name: str
    label: str
    """Its name, with a number if the board has another file of that name."""
    film: str = ""
    """The film that its first shot joins."""
    shots_cut: int = 0
    is_cut: bool = False
    problem: str = ""


@dataclass
class Removal:
    """What one click took off the board."""

    what: str
    shots: dict[int, SavedShot]
    """By their places among the board's shots."""
    files: list[SavedFile]
    key: str = field(default_factory=new_key)


@dataclass
class ScriptToCheck:
    """A script that is not scored yet, since the user is still to check its split."""

    script: Any
    """A `core.storyboard.scripts.script.Script`, as plain values."""
    answers: dict[str, bool] = field(default_factory=dict)
    rows: list[dict[str, str]] | None = None
    """The split as the user has edited it."""
    key: str = field(default_factory=new_key)


@dataclass
class SavedBoard:
    """A board as it is stored. Its methods are the changes that a user can make."""

    title: str = ""
    shots: list[SavedShot] = field(default_factory=list)
    files: list[SavedFile] = field(default_factory=list)
    scored_by: dict[str, str] = field(default_factory=dict)
    """The `dataset`, `target` and `model` that it was last changed with."""
    to_check: list[ScriptToCheck] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """Why something could not be added. They stay until the user dismisses them."""

    def shot(self, key: str) -> SavedShot | None:
        """Returns the shot with this key, or None if another tab has deleted it."""
        return next((shot for shot in self.shots if shot.key == key), None)

    @property
    def films(self) -> dict[str, list[SavedShot]]:
        """Each film's shots, by its name."""
        films: dict[str, list[SavedShot]] = {}
        for shot in self.shots:
            films.setdefault(shot.film, []).append(shot)
        return films

    def free_name(self, name: str) -> str:
        """Returns a name that no film has, or will have once its file is cut."""
        return unused_name(name, {*self.films, *(f.film for f in self.files if not f.is_cut)})

    def rename_film(self, film: str, name: str) -> None:
        """Renames a film. A name that is taken gets a number."""
        if name and name != film:
            self._move_to_film(self.films.get(film, []), self.free_name(name))

    def split_film(self, key: str) -> None:
        """Starts a new film at this shot."""
        if shot := self.shot(key):
            film = self.films[shot.film]
            if place := film.index(shot):
                self._move_to_film(film[place:], self.free_name(shot.film))

    def join_film(self, film: str) -> None:
        """Puts a film's shots at the end of the one before it."""
        films = self.films
        names = list(self.films)
        if film in names[1:]:
            self._move_to_film(films[film], names[names.index(film) - 1])

    def _move_to_film(self, shots: list[SavedShot], film: str) -> None:
        # Two films' shots may lie mixed, and the new name must not change the order on screen.
        self.shots = [shot for others in self.films.values() for shot in others]
        for shot in shots:
            shot.film = film

    def move(self, key: str, step: int) -> None:
        """Swaps a shot with the one before it in its film, with -1, or the one after it."""
        if shot := self.shot(key):
            film = self.films[shot.film]
            place = film.index(shot) + step
            if 0 <= place < len(film):
                one = self.shots.index(shot)
                other = self.shots.index(film[place])
                self.shots[one], self.shots[other] = film[place], shot

    def add_cut(self, file: SavedFile, shot: SavedShot) -> None:
        """Puts a file's next shot after its last one, wherever the user has moved that."""
        places = [place for place, other in enumerate(self.shots) if other.file == file.key]
        shot.file = file.key
        shot.film = self.shots[places[-1]].film if places else file.film
        self.shots.insert(places[-1] + 1 if places else len(self.shots), shot)
        file.shots_cut += 1

    def remove(
        self, what: str, shots: list[SavedShot], files: list[SavedFile] | None = None
    ) -> None:
        """Takes off these shots and files, and any other file that is left with no shot."""
        keys = {shot.key for shot in shots}
        taken = {place: shot for place, shot in enumerate(self.shots) if shot.key in keys}
        self.shots = [shot for shot in self.shots if shot.key not in keys]
        emptied = {shot.file for shot in taken.values()} - {shot.file for shot in self.shots}
        gone = [file for file in self.files if file in (files or []) or file.key in emptied]
        self.files = [file for file in self.files if file not in gone]
        if taken or gone:
            self.removals = [*self.removals, Removal(what, taken, gone)][-MAX_REMOVALS:]

    def undo(self, key: str) -> None:
        """Puts back what a removal took, unless that was done already."""
        for removal in [one for one in self.removals if one.key == key]:
            self.removals.remove(removal)
            present = {file.key for file in self.files}
            self.files += [file for file in removal.files if file.key not in present]
            for place, shot in sorted(removal.shots.items()):
                self.shots.insert(place, shot)

    @property
    def file_keys(self) -> set[str]:
        """Of the files that it needs, now or after an undo."""
        files = [*self.files, *(file for removal in self.removals for file in removal.files)]
        return {file.key for file in files}
