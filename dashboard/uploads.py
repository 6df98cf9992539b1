"""Uploaded clips and pictures, cut and captioned in the background.

They belong to the server and not to a tab, so that a reload finds them. They end with it.
"""

import tempfile
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from core.digests import digest
from core.errors import UserError, has_extra
from core.media.footage import Footage
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.shot import Shot

MOST_FILES = 60
# Work pauses when no page has asked for this long, so a clip that was removed holds up no other.
PATIENCE_SECONDS = 10

_LOCK = threading.Lock()
_UPLOADS: OrderedDict[str, "Upload"] = OrderedDict()
# Apart, so that keyframes never wait for the captioning model.
_CUTTER, _CAPTIONER = ThreadPoolExecutor(1), ThreadPoolExecutor(1)


class Upload:
    """One file. `shots` grows as it is cut, and each then gains its caption."""

    def __init__(self, name: str, content: bytes, cache: Path) -> None:
        from core.media.cutting import cut

        self._folder = tempfile.TemporaryDirectory(prefix="memlens-")
        self.path = Path(self._folder.name) / name
        self.path.write_bytes(content)
        self.shots: list[Shot] = []
        self.is_cut = False
        self.captioned = 0
        self.problem = ""
        self.caption_problem = ""
        self._uncut: Iterator[Footage] = cut(self.path)
        self._keyframes, self._can_caption = KeyframeCache(cache), has_extra("neural")
        self._asked = 0.0
        self._tasks: dict[ThreadPoolExecutor, Future[None]] = {}

    @property
    def will_caption(self) -> bool:
        return self._can_caption and not self.caption_problem

    @property
    def is_busy(self) -> bool:
        return not self.is_cut or self._lacks_captions()

    def keep_going(self) -> None:
        """Starts or resumes its cutting and captioning."""
        self._asked = time.monotonic()
        with _LOCK:
            self._start(_CUTTER, self._cut, lambda: not self.is_cut)
            self._start(_CAPTIONER, self._caption, self._lacks_captions)

    def _lacks_captions(self) -> bool:
        return self.will_caption and self.captioned < len(self.shots)

    def _start(
        self, worker: ThreadPoolExecutor, step: Callable[[], None], has_work: Callable[[], bool]
    ) -> None:
        def work() -> None:
            while has_work() and time.monotonic() < self._asked + PATIENCE_SECONDS:
                step()

        if task := self._tasks.get(worker):
            if not task.done():
                return
            self._tasks.pop(worker).result()  # A fault of the program is raised on the page.
        if has_work():
            self._tasks[worker] = worker.submit(work)

    def _cut(self) -> None:
        from core.media.cutting import shortfall_note

        try:
            self.shots.append(Shot(footage=next(self._uncut)))
            return
        except StopIteration:
            self.problem = shortfall_note(self.path, self.shots[-1].footage) if self.shots else ""
        except UserError as error:
            self.problem = str(error)
        self.is_cut = True

    def _caption(self) -> None:
        try:
            self.shots[self.captioned] = self._keyframes.captioned(
                self.shots[self.captioned].footage
            )
            self.captioned += 1
        except (UserError, OSError) as error:
            self.caption_problem = str(error)


def add(name: str, content: bytes, cache: Path) -> str:
    """Takes a file in, and returns the key that finds it. One file always gets one key."""
    key = digest(name, content)[:12]
    if find(key) is None:
        upload = Upload(name, content, cache)
        with _LOCK:
            _UPLOADS[key] = upload
            while len(_UPLOADS) > 2 * MOST_FILES:
                _UPLOADS.popitem(last=False)
    return key


def find(key: str) -> Upload | None:
    """The upload with this key, if the server still holds it."""
    with _LOCK:
        if key in _UPLOADS:
            _UPLOADS.move_to_end(key)
        return _UPLOADS.get(key)
