"""The command line. A user's mistake exits with 2 and one message."""

import io
import sys
from contextlib import nullcontext
from importlib import import_module

import typer

from core.errors import UserError
from core.store.jobs import JobFile, own_job
from memlens.terminal import say

COMMANDS = {
    "serve": "serving",
    "fetch": "building",
    "build": "building",
    "catalogue": "building",
    "datasets": "results",
    "runs": "results",
    "words": "analysing",
    "attributes": "analysing",
    "compare": "analysing",
    "contrast": "analysing",
    "coefficients": "analysing",
    "score": "scoring",
    "report": "scoring",
    "perplexity": "scoring",
    "import-run": "building",
    "export": "results",
    "extract": "building",
    "remove": "building",
}


def _app() -> typer.Typer:
    """Imports only the command that was asked for, since imports are most of a start."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help="Predict how memorable a video is from its captions.")(lambda: None)
    for name in [name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS:
        module = import_module(f"memlens.commands.{COMMANDS[name]}")
        app.command(name)(getattr(module, name.replace("-", "_")))
    return app


def main() -> None:
    """Runs the command on the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    job = own_job()
    with job.running() if job else nullcontext():
        try:
            _app()(prog_name="memlens")
        except SystemExit as stop:
            if job and not stop.code:
                job.update(state="done", fraction=1)
            raise
        except UserError as error:
            _fail(error, job)
        except OSError as error:
            _fail(UserError(f"{error}. Check the path, its permissions and the free space."), job)


def _fail(error: UserError, job: JobFile | None) -> None:
    if job:
        job.update(state="failed", message=error.cause, remedies=list(error.remedies))
    say(f"Error: {error}")
    sys.exit(2)
