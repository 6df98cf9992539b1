"""Storyboards as records in the cache: a title, shots, and the files that they were cut from."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock

from core.digests import digest
from core.errors import UserError
from core.files import reading, replacing, unfinished_beside, unused_name, when_free, write_json
from core.media.footage import Footage

FORMAT = 1
RECORD = "board.json"
_ID = re.compile(r"[0-9a-f]{12}")


def new_key() -> str:
    """A name for a board or a shot that nobody can guess."""
    return uuid.uuid4().hex[:12]


@dataclass
class SavedShot:
    key: str = field(default_factory=new_key)
    text: str = ""
    """What a person says is seen. It takes the place of what a machine saw."""
    unscored: list[str] = field(default_factory=list)
    """A script's other lines for it."""
    script: str = ""
    """Shots with one name here are one film. A board may hold several, side by side."""
    file: str = ""
    """The key of the file that it is from, if any."""
    start: float | None = None
    end: float | None = None
    frames: int = 0
    """How many pictures are kept for a model to look at."""
    machine_text: str = ""
    captioned_by: str = ""
    """Empty until a model has looked. It then has `words_seen`, or else `machine_text`."""
    words_seen: dict[str, float] | None = None
    struck: list[str] = field(default_factory=list)
    """The words seen that a person says are wrong."""


@dataclass
class SavedFile:
    key: str
    name: str
    label: str
    """Its name, with a number if the board has another file of that name."""
    shots_cut: int = 0
    is_cut: bool = False
    problem: str = ""
    captions: dict[int, str] = field(default_factory=dict)
    """A person's captions for shots that are yet to be cut, by their place from 0."""


@dataclass
class SavedBoard:
    title: str = ""
    shots: list[SavedShot] = field(default_factory=list)
    files: list[SavedFile] = field(default_factory=list)

    def shot(self, key: str) -> SavedShot | None:
        """None if another tab has deleted it."""
        return next((shot for shot in self.shots if shot.key == key), None)

    @property
    def scripts(self) -> dict[str, list[SavedShot]]:
        """Each film's shots, by its name."""
        names = dict.fromkeys(shot.script for shot in self.shots)
        return {name: [shot for shot in self.shots if shot.script == name] for name in names}

    @property
    def last_script(self) -> str:
        """The film that further shots join."""
        return self.shots[-1].script if self.shots else ""

    def move(self, key: str, step: int) -> None:
        """Swaps a shot with the one before it in its film, with -1, or the one after it."""
        if shot := self.shot(key):
            film = self.scripts[shot.script]
            if 0 <= (place := film.index(shot) + step) < len(film):
                one, other = self.shots.index(shot), self.shots.index(film[place])
                self.shots[one], self.shots[other] = film[place], shot

    def add_cut(self, file: SavedFile, shot: SavedShot) -> None:
        """Puts a file's next shot after its last one, wherever the user has moved that."""
        places = [place for place, other in enumerate(self.shots) if other.file == file.key]
        shot.file, shot.text = file.key, file.captions.pop(file.shots_cut, "")
        shot.script = self.shots[places[-1]].script if places else self.last_script
        self.shots.insert(places[-1] + 1 if places else len(self.shots), shot)
        file.shots_cut += 1


@dataclass(frozen=True)
class BoardFolder:
    """One board on disk. Each change is made to the record as it is now, so tabs can share it."""

    cache: Path
    id: str

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise UserError(f"There is no board '{self.id}' here.")

    @property
    def path(self) -> Path:
        return self.cache / "boards" / self.id

    @property
    def exists(self) -> bool:
        return (self.path / RECORD).is_file()

    @property
    def changed(self) -> float:
        return (self.path / RECORD).stat().st_mtime

    def read(self) -> SavedBoard:
        """The board as it is now."""
        if not self.exists:
            raise UserError(f"There is no board '{self.id}' here. It may have been removed.")
        with reading(self.path / RECORD, "Restore it from a backup, or remove the board."):
            content = msgspec.json.decode(when_free((self.path / RECORD).read_bytes), type=dict)
            if content["format"] > FORMAT:
                raise UserError(f"The board '{self.id}' is from a newer memlens. Upgrade it.")
            return msgspec.convert(content, SavedBoard, str_keys=True)

    @contextmanager
    def changing(self, first: SavedBoard | None = None) -> Iterator[SavedBoard]:
        """Yields the board, and then saves it. `first` stands in for one that was never saved."""
        with self._lock():
            board = first if first and not self.exists else self.read()
            yield board
            write_json(self.path / RECORD, {"format": FORMAT, **asdict(board)})

    def add_file(self, board: SavedBoard, name: str, content: bytes) -> SavedFile | None:
        """Keeps an upload, while `board` is being changed. None if the board has it already."""
        if (key := digest(name, content)[:12]) in [file.key for file in board.files]:
            return None
        file = SavedFile(key, name, unused_name(name, [file.label for file in board.files]))
        with replacing(self.upload(file)) as draft:
            draft.write_bytes(content)
        board.files.append(file)
        return file

    def remove_file(self, key: str) -> None:
        """Deletes an upload, with its shots and their pictures."""
        with self.changing() as board:
            board.files = [file for file in board.files if file.key != key]
            board.shots = [shot for shot in board.shots if shot.file != key]
        shutil.rmtree(self.path / "files" / key, ignore_errors=True)

    def upload(self, file: SavedFile) -> Path:
        """Where a file is kept."""
        return self.path / "files" / file.key / file.name

    def save_pictures(self, shot: SavedShot, footage: Footage) -> None:
        """Keeps a shot's pictures, while its board is being changed."""
        shot.frames = len(footage.frames)
        jpegs = footage.keyframe, footage.thumbnail, *footage.frames
        for path, jpeg in zip(self._pictures(shot), jpegs, strict=True):
            with replacing(path) as draft:
                draft.write_bytes(jpeg)

    def footage(self, shot: SavedShot, label: str = "") -> Footage:
        """A shot's times and pictures, under its file's `label`."""
        keyframe, thumbnail, *frames = (path.read_bytes() for path in self._pictures(shot))
        return Footage(label, shot.start, shot.end, keyframe, thumbnail, tuple(frames))

    def _pictures(self, shot: SavedShot) -> list[Path]:
        kinds = ["keyframe", "thumbnail", *range(shot.frames)]
        return [self.path / "files" / shot.file / f"{shot.key}-{kind}.jpg" for kind in kinds]

    def copy(self) -> "BoardFolder":
        """A board of its own, with the same shots and files."""
        other = BoardFolder(self.cache, new_key())
        with self._lock():
            self.read()
            shutil.copytree(self.path, draft := unfinished_beside(other.path))
        draft.rename(other.path)
        with other.changing() as board:
            board.title = f"Copy of {board.title or 'an untitled board'}"
        return other

    def remove(self) -> None:
        """Deletes the board and its uploads."""
        with self._lock():
            (self.path / RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.path, ignore_errors=True)

    def _lock(self) -> FileLock:
        return FileLock(self.cache / "locks" / f"board {self.id}.lock")


def list_boards(cache: Path) -> list[BoardFolder]:
    """The last changed first."""
    names = [record.parent.name for record in (cache / "boards").glob(f"*/{RECORD}")]
    folders = [BoardFolder(cache, name) for name in names if _ID.fullmatch(name)]
    return sorted(folders, key=lambda folder: -folder.changed)
