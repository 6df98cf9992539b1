"""The command line. A user's mistake exits with 2 and one message."""

import io
import sys

import typer

from core.errors import UserError
from memlens.commands import building, results, scoring, serving
from memlens.output import say

app = typer.Typer(
    help="Predict how memorable a video is from its captions, and see why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serving.serve,
    building.fetch,
    building.build,
    results.datasets,
    results.runs,
    results.words,
    scoring.score,
    scoring.report,
    scoring.perplexity,
    building.import_run,
    results.export,
    building.extract,
    building.remove,
):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="memlens")
    except UserError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        say(f"Error: {error}. Check the path, its permissions and the free space.")
        sys.exit(2)
