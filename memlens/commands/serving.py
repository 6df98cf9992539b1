"""The command that opens the dashboard."""

import os
import sys
import threading
import time
import tomllib
from collections.abc import Iterator
from importlib import import_module
from importlib.resources import files
from typing import Annotated, Any

from typer import Option

from memlens.commands.options import CacheOption


def serve(
    port: Annotated[int | None, Option(help="Default: the first free one from 8501.")] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
    cache: CacheOption = None,
) -> None:
    """Open the dashboard, on this machine only."""
    from streamlit.web import cli

    if cache:
        os.environ["MEMLENS_CACHE"] = str(cache)
    # Streamlit looks for its config file in the working folder, so the settings go as flags.
    flags = list(_flags(tomllib.loads((files("dashboard") / "config.toml").read_text("utf-8"))))
    flags += [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (
        not browser
    )
    sys.argv = ["streamlit", "run", str(files("dashboard") / "main.py"), *flags]
    threading.Thread(target=_preload, daemon=True).start()
    cli.main()


def _preload() -> None:
    """Imports the pages while the browser loads Streamlit's scripts."""
    from streamlit.runtime import Runtime, RuntimeState

    while not Runtime.exists() or Runtime.instance().state is RuntimeState.INITIAL:
        time.sleep(0.02)
    import_module("dashboard.app")


def _flags(settings: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        else:
            yield from (
                f"--{prefix}{name}={item}"
                for item in (value if isinstance(value, list) else [value])
            )
