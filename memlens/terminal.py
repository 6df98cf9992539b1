"""Prints progress and notes to standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from core.progress import Progress

# Control characters in a caption would otherwise drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Returns the text with control characters replaced."""
    return _CONTROL.sub("\ufffd", text)


def say(*messages: str) -> None:
    """Tells the user, on standard error."""
    for message in filter(None, messages):
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields a `Progress`: a bar on a terminal, else lines like `[ 40%] step`."""
    if not sys.stderr.isatty():
        last = [""]

        def report(message: str, fraction: float) -> None:
            line = f"[{int(fraction * 50) * 2:3d}%] {message}"
            if line != last[0]:
                say(line)
                last[0] = line

        yield report
        return
    from rich import console, progress

    columns = progress.BarColumn(20), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    label = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(
        *columns, label, console=console.Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("reading", total=1)
        yield lambda message, fraction: bar.update(
            task, description=printable(message), completed=fraction
        )
