"""Reads and changes a board's folder in the cache: its record, uploads and keyframes."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from core.boards.saved_board import SavedBoard, SavedFile, SavedShot, new_key
from core.digests import digest
from core.errors import UserError
from core.files import reading, replacing, unfinished_beside, unused_name, when_free, write_json
from core.media.footage import Footage

FORMAT = 3
RECORD = "board.json"
_ID = re.compile(r"[0-9a-f]{12}")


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
        """Returns the board as it is now."""
        if not self.exists:
            raise UserError(f"There is no board '{self.id}' here. It may have been removed.")
        with reading(self.path / RECORD, "Restore it from a backup, or remove the board."):
            content = msgspec.json.decode(when_free((self.path / RECORD).read_bytes), type=dict)
            if content["format"] > FORMAT:
                raise UserError(f"The board '{self.id}' is from a newer memlens. Upgrade it.")
            for migrate in (_from_format_1, _from_format_2)[content["format"] - 1 :]:
                content = migrate(content)
            return msgspec.convert(content, SavedBoard, str_keys=True)

    @contextmanager
    def changing(self, first: SavedBoard | None = None) -> Iterator[SavedBoard]:
        """Yields the board under its lock, and then saves it.

        `first` stands in for a board that was never saved. Saving deletes the uploads that neither
        the board nor an undo needs any longer.
        """
        with self._lock():
            board = first if first and not self.exists else self.read()
            needed = board.file_keys
            yield board
            write_json(
                self.path / RECORD, {"format": FORMAT, **msgspec.to_builtins(board, str_keys=True)}
            )
            for key in needed - board.file_keys:
                shutil.rmtree(self.path / "files" / key, ignore_errors=True)

    def add_file(self, board: SavedBoard, name: str, content: bytes, film: str) -> SavedFile | None:
        """Keeps an upload, while `board` is being changed. None if the board has it already."""
        key = digest(name, content)[:12]
        if key in [file.key for file in board.files]:
            return None
        file = SavedFile(key, name, unused_name(name, [file.label for file in board.files]), film)
        with replacing(self.upload(file)) as draft:
            draft.write_bytes(content)
        board.files.append(file)
        return file

    def upload(self, file: SavedFile) -> Path:
        """Returns where a file is kept."""
        return self.path / "files" / file.key / file.name

    def save_pictures(self, shot: SavedShot, footage: Footage) -> None:
        """Keeps a shot's pictures, while its board is being changed."""
        shot.frames, shot.awaits_frames = len(footage.frames), False
        jpegs = footage.keyframe, footage.thumbnail, *footage.frames
        for path, jpeg in zip(self._pictures(shot), jpegs, strict=True):
            with replacing(path) as draft:
                draft.write_bytes(jpeg)

    def footage(self, shot: SavedShot, label: str = "") -> Footage:
        """Returns a shot's times and pictures, under its file's `label`."""
        keyframe, thumbnail, *frames = (path.read_bytes() for path in self._pictures(shot))
        return Footage(
            label, shot.start, shot.end, keyframe, thumbnail, tuple(frames), shot.continues_take
        )

    def _pictures(self, shot: SavedShot) -> list[Path]:
        kinds = ["keyframe", "thumbnail", *range(shot.frames)]
        return [self.path / "files" / shot.file / f"{shot.key}-{kind}.jpg" for kind in kinds]

    def copy(self) -> "BoardFolder":
        """Copies the board, with its shots and files, and returns the copy."""
        other = BoardFolder(self.cache, new_key())
        with self._lock():
            self.read()
            draft = unfinished_beside(other.path)
            shutil.copytree(self.path, draft)
        when_free(lambda: draft.rename(other.path))
        with other.changing() as board:
            board.title = f"Copy of {board.name or 'an untitled board'}"
        return other

    def remove(self) -> None:
        """Deletes the board and its uploads."""
        with self._lock():
            (self.path / RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.path, ignore_errors=True)

    def _lock(self) -> FileLock:
        return FileLock(self.cache / "locks" / f"board {self.id}.lock")


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Migrates a board from format 1, whose shots are then looked at again.

    That format called films scripts, and left the first with no name.
    """
    taken = {shot["script"] for shot in content["shots"]}
    first = unused_name("First shots", taken)
    for shot in content["shots"]:
        shot["film"] = shot["script"] or first
        shot["captioned_by"] = shot["captioned_by"] if shot["machine_text"] else ""
    for file in content["files"]:
        file["film"] = first
    return content


def _from_format_2(content: dict[str, Any]) -> dict[str, Any]:
    """Migrates a board from format 2, whose check table had a pilcrow between a cell's lines.

    That format knew films by name. Those names serve as their ids.
    """
    for script in content.get("to_check", []):
        for row in script["rows"] or []:
            row |= {name: re.sub(r"\s*¶\s*", "\n", row[name]) for name in ("Seen", "Unscored")}
    return content


def list_boards(cache: Path) -> list[BoardFolder]:
    """Returns the saved boards, the last changed first."""
    names = [record.parent.name for record in (cache / "boards").glob(f"*/{RECORD}")]
    folders = [BoardFolder(cache, name) for name in names if _ID.fullmatch(name)]
    return sorted(folders, key=lambda folder: -folder.changed)
