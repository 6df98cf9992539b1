"""The record of a storyboard, and the changes that a user can make to it."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from core.errors import name_some
from core.files import unused_name
from core.media.footage import Footage

# How many removals can be undone.
MAX_REMOVALS = 10
VECTOR_TYPE = "<f4"


def new_key() -> str:
    """Returns a name for a board or a shot that nobody can guess."""
    return uuid.uuid4().hex[:12]


@dataclass
class SavedShot:
    """A shot as a board stores it.

    Attributes:
        key: Its id.
        text: What a person says is seen.
        unscored: A script's other text for it.
        film: The id of its film. A board may hold several, side by side.
        file: The key of the file that it is from, if any.
        start: With `end`, where it lies in that file, in seconds.
        frames: How many pictures are kept for a model to look at.
        vector: Of its frames, as `VECTOR_TYPE`. None until a model has looked, and empty if blank.
        faults: What is wrong with its picture, such as that it is dark or blurred.
        machine_text: The caption that the model `captioned_by` wrote.
        struck: The words seen that a person says are wrong.
        doubted: The lines of `text` that may not describe the picture.
        continues_take: Whether it is a further part of a long take.
        awaits_frames: Whether its pictures are still to be read, after a split or a merge.
    """

    key: str = field(default_factory=new_key)
    text: str = ""
    unscored: list[str] = field(default_factory=list)
    film: str = ""
    file: str = ""
    start: float | None = None
    end: float | None = None
    frames: int = 0
    vector: bytes | None = None
    faults: list[str] = field(default_factory=list)
    machine_text: str = ""
    captioned_by: str = ""
    struck: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)
    continues_take: bool = False
    awaits_frames: bool = False

    @property
    def place(self) -> Footage:
        """Where it lies, with no pictures."""
        return Footage(self.file, self.start, self.end)

    def recut(self, start: float | None, end: float | None) -> "SavedShot":
        """Returns a new shot between these times, with this one's text and none of its pictures."""
        kept = SavedShot(new_key(), self.text, self.unscored, self.film, self.file, start, end)
        kept.doubted, kept.continues_take = self.doubted, self.continues_take
        kept.awaits_frames = bool(self.file)
        return kept


@dataclass
class SavedFile:
    """An upload.

    Attributes:
        key: A digest of its name and content.
        name: Its file name.
        label: That name, with a number if the board has another file of that name.
        film: The id of the film that its first shot joins.
        shots_cut: How many shots have been found in it so far.
        is_cut: Whether those are all.
        problem: Why it could not be read, or not whole.
    """

    key: str
    name: str
    label: str
    film: str = ""
    shots_cut: int = 0
    is_cut: bool = False
    problem: str = ""


@dataclass
class Removal:
    """What one click took off the board.

    Attributes:
        what: Its name on the undo button.
        shots: The removed shots, by their places among the board's shots.
        files: The removed files.
        key: Its id.
    """

    what: str
    shots: dict[int, SavedShot]
    files: list[SavedFile]
    key: str = field(default_factory=new_key)


@dataclass
class ScriptToCheck:
    """A script that is not scored yet, since the user is still to check its split.

    Attributes:
        script: A `core.storyboard.scripts.script.Script`, as plain values.
        answers: Whether each label that the user has switched is seen.
        rows: The split as the user has edited it.
        key: Its id.
    """

    script: Any
    answers: dict[str, bool] = field(default_factory=dict)
    rows: list[dict[str, str]] | None = None
    key: str = field(default_factory=new_key)


@dataclass
class SavedBoard:
    """A board as it is stored. Its methods are the changes that a user can make.

    Attributes:
        title: The title of the board and its report.
        shots: The shots of all its films.
        files: Its uploads.
        scored_by: The `dataset`, `target` and `model` that it was last changed with.
        to_check: The scripts that wait to be checked.
        removals: What can be undone, the newest last.
        notices: Why something could not be added. They stay until the user dismisses them.
        film_names: By id. A film that is not listed is called by its id. A removed one stays
            listed, for an undo.
        compared: The ids of the two films that the user chose to compare.
        note: The user's own words for the report.
    """

    title: str = ""
    shots: list[SavedShot] = field(default_factory=list)
    files: list[SavedFile] = field(default_factory=list)
    scored_by: dict[str, str] = field(default_factory=dict)
    to_check: list[ScriptToCheck] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    film_names: dict[str, str] = field(default_factory=dict)
    compared: list[str] = field(default_factory=list)
    note: str = ""

    def shot(self, key: str) -> SavedShot | None:
        """Returns the shot with this key, or None if another tab has deleted it."""
        return next((shot for shot in self.shots if shot.key == key), None)

    @property
    def films(self) -> dict[str, list[SavedShot]]:
        """Each film's shots, by its id."""
        films: dict[str, list[SavedShot]] = {}
        for shot in self.shots:
            films.setdefault(shot.film, []).append(shot)
        return films

    @property
    def name(self) -> str:
        """What a list of boards calls it: its title, or else the names of its films and scripts."""
        waiting = [name for one in self.to_check for name in one.script["films"]]
        return self.title or name_some([*map(self.name_of, self.films), *waiting], 3)

    def name_of(self, film: str) -> str:
        """Returns the name of the film with this id."""
        return self.film_names.get(film, film)

    def new_film(self, name: str) -> str:
        """Returns the id of a new film. A name that is taken gets a number."""
        film = new_key()
        self.rename_film(film, name)
        return film

    def rename_film(self, film: str, name: str) -> None:
        """Renames a film. A name that another has, or will have once cut, gets a number."""
        others = {*self.films, *(file.film for file in self.files if not file.is_cut)} - {film}
        name = name and unused_name(name, set(map(self.name_of, others)))
        if name and name != self.name_of(film):
            self.film_names[film] = name

    def split_film(self, key: str) -> None:
        """Starts a new film at this shot."""
        if shot := self.shot(key):
            film = self.films[shot.film]
            if place := film.index(shot):
                self._move_to_film(film[place:], self.new_film(self.name_of(shot.film)))

    def join_film(self, film: str) -> None:
        """Puts a film's shots at the end of the one before it. So does a later undo."""
        films = list(self.films)
        if film in films[1:]:
            removed = [shot for one in self.removals for shot in one.shots.values()]
            shots = [shot for shot in [*self.shots, *removed] if shot.film == film]
            self._move_to_film(shots, films[films.index(film) - 1])

    def _move_to_film(self, shots: list[SavedShot], film: str) -> None:
        # Two films' shots may lie mixed, and the move must not change the order on screen.
        self.shots = [shot for others in self.films.values() for shot in others]
        for shot in shots:
            shot.film = film

    def split_shot(self, key: str, seconds: float) -> None:
        """Cuts a clip's shot in two at this time. The first part keeps its text."""
        if shot := self.shot(key):
            shot.place.check_split(seconds)
            rest = SavedShot(film=shot.film, file=shot.file).recut(seconds, shot.end)
            place = self.shots.index(shot)
            self.shots[place : place + 1] = [shot.recut(shot.start, seconds), rest]

    def mergeable_with(self, shot: SavedShot) -> SavedShot | None:
        """Returns the next shot of its film, if the two follow each other in one clip or script."""
        film = self.films[shot.film]
        following = film[film.index(shot) + 1 :][:1]
        return next((one for one in following if shot.place.runs_into(one.place)), None)

    def merge_shots(self, key: str) -> None:
        """Makes one shot of this one and the next, with the text of both."""
        shot = self.shot(key)
        if shot and (following := self.mergeable_with(shot)):
            both = shot.recut(shot.start, following.end)
            both.text = "\n".join(filter(None, [shot.text, following.text]))
            both.unscored = shot.unscored + following.unscored
            both.doubted = shot.doubted + following.doubted
            self.shots[self.shots.index(shot)] = both
            self.shots.remove(following)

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
        """Takes off these shots and files, and any other file that is left with no shot.

        The last `MAX_REMOVALS` removals can be undone. `what` names this one on the undo button.
        """
        keys = {shot.key for shot in shots}
        taken = {place: shot for place, shot in enumerate(self.shots) if shot.key in keys}
        self.shots = [shot for shot in self.shots if shot.key not in keys]
        emptied = {shot.file for shot in taken.values()} - {shot.file for shot in self.shots}
        gone = [file for file in self.files if file in (files or []) or file.key in emptied]
        self.files = [file for file in self.files if file not in gone]
        if taken or gone:
            self.removals = [*self.removals, Removal(what, taken, gone)][-MAX_REMOVALS:]

    def undo(self, key: str) -> None:
        """Puts back what a removal took, unless that was done already.

        If one of its files was uploaded again meanwhile, that newer copy and its shots are removed.
        """
        for removal in [one for one in self.removals if one.key == key]:
            self.removals.remove(removal)
            self._remove_second_drops(removal.files)
            returning = {shot.film for shot in removal.shots.values()} - self.films.keys()
            self.files += removal.files
            for place, shot in sorted(removal.shots.items()):
                self.shots.insert(place, shot)
            for film in returning:  # Another film may have taken its name meanwhile.
                self.rename_film(film, self.name_of(film))

    def _remove_second_drops(self, returning: list[SavedFile]) -> None:
        """Makes room for files that were dropped in again after their removal.

        If the user has described any of the newer shots, this can be undone in turn.
        """
        keys = {file.key for file in returning}
        files = [file for file in self.files if file.key in keys]
        shots = [shot for shot in self.shots if shot.file in keys]
        earlier = self.removals
        self.remove(f"the other copy of {name_some([f.label for f in files], 3)}", shots, files)
        if not any(shot.text for shot in shots):
            self.removals = earlier

    @property
    def file_keys(self) -> set[str]:
        """Of the files that it needs, now or after an undo."""
        files = [*self.files, *(file for removal in self.removals for file in removal.files)]
        return {file.key for file in files}
