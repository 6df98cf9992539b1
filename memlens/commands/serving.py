"""The command that opens the dashboard."""

import os
import sys
from importlib.resources import files
from typing import Annotated

from typer import Option

from memlens.options import CacheOption
from memlens.terminal import say

EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(
    port: Annotated[int | None, Option(help="Default: the first free one from 8501.")] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
    address: Annotated[str | None, Option(help="Listen here, not on this machine only.")] = None,
    cache: CacheOption = None,
) -> None:
    """Open the dashboard, on this machine only unless you name an address."""
    from streamlit.web import cli

    if cache:
        os.environ["MEMLENS_CACHE"] = str(cache)
    flags = [] if port is None else [f"--server.port={port}"]
    if not browser:
        flags.append("--server.headless=true")
    if address:
        say(f"Anyone who can reach {address} can see your data sets and add more.")
        flags += [f"--server.address={address}", "--server.allowedHosts=*"]
        # Streamlit prints and opens this one. A server on every interface has localhost too.
        if address not in EVERY_INTERFACE:
            flags.append(f"--browser.serverAddress={address}")
    sys.argv = ["streamlit", "run", str(files("dashboard") / "main.py"), *flags]
    cli.main()
