"""The entry point of the command line. A user error prints one message and exits with 2."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from core.errors import UserError, from_os_error
from memlens import __version__
from memlens.garbage import collect_rarely
from memlens.terminal import say

COMMANDS = {
    "serve": "serving",
    "fetch": "building",
    "build": "building",
    "catalogue": "building",
    "datasets": "results",
    "runs": "results",
    "findings": "results",
    "words": "analysing",
    "attributes": "analysing",
    "compare": "analysing",
    "contrast": "analysing",
    "coefficients": "analysing",
    "score": "scoring",
    "report": "scoring",
    "check": "checking",
    "perplexity": "scoring",
    "import-run": "building",
    "export": "results",
    "extract": "building",
    "remove": "building",
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"memlens {__version__}")
        raise typer.Exit


def _options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Predict how memorable a video is from its captions."""


def _app() -> typer.Typer:
    """Imports only the command that was asked for, since imports are most of a start."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    if sys.argv[1:2] == ["--version"]:
        return app
    for name in [name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS:
        module = import_module(f"memlens.commands.{COMMANDS[name]}")
        app.command(name)(getattr(module, name.replace("-", "_")))
    return app


def main() -> None:
    """Runs the command on the command line."""
    if sys.argv[1:2] != ["serve"]:  # A server lives long, and must give memory back promptly.
        collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        _app()(prog_name="memlens")
    except (UserError, OSError) as error:
        say(f"Error: {error if isinstance(error, UserError) else from_os_error(error)}")
        sys.exit(2)
