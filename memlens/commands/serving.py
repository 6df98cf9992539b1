"""The command that opens the dashboard."""

import os
import sys
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Annotated, Any

from typer import Option

from core.store.cache import Cache
from memlens.commands.options import CacheOption


def serve(
    port: Annotated[int | None, Option(help="Default: the first free one from 8501.")] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
    cache: CacheOption = None,
) -> None:
    """Open the dashboard, on this machine only."""
    from streamlit.web import cli

    os.environ["MEMLENS_CACHE"] = str(Cache.locate(cache).root)
    # Streamlit looks for its config file in the working folder, so the settings go as flags.
    flags = list(_flags(tomllib.loads((files("dashboard") / "config.toml").read_text("utf-8"))))
    flags += [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (
        not browser
    )
    sys.argv = ["streamlit", "run", str(files("dashboard") / "main.py"), *flags]
    cli.main()


def _flags(settings: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        else:
            yield from (
                f"--{prefix}{name}={item}"
                for item in (value if isinstance(value, list) else [value])
            )
