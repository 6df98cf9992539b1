"""The dashboard changes the cache only by running the command line."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import DamagedCacheError, UserError
from core.store.jobs import VARIABLE, JobFile
from dashboard import store


def command_line(command: str, /, *arguments: object, **options: object) -> list[str]:
    """The arguments that run a memlens command. No shell reads them, so text stays text."""
    options |= {"cache": store.cache().root}
    flags = [part for name, value in options.items() for part in _flag(name, value)]
    memlens = [sys.executable, "-P", "-X", "utf8", "-m", "memlens"]
    return [*memlens, command, *flags, "--", *map(str, arguments)]


def start(job: JobFile, line: list[str]) -> None:
    """The process reports to `job`, and outlives the tab that started it."""
    threading.Thread(target=_run, args=(job, line), daemon=True).start()


def run(line: list[str]) -> list[str]:
    """Runs a short command, and returns its notes or raises its error."""
    file = JobFile.create(store.cache().root, "", "", place="")
    _run(file, line)
    job = file.read()
    file.dismiss()
    if job.state != "done":
        raise job.error
    return job.notes


def output_of(line: list[str]) -> str:
    """What a short command that changes nothing prints."""
    result = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise UserError(result.stderr.strip().rpartition("\n")[2])
    return result.stdout


def _run(job: JobFile, line: list[str]) -> None:
    result = subprocess.run(
        line,
        env=os.environ | {VARIABLE: str(job.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        check=False,
    )
    with suppress(DamagedCacheError):  # It was dismissed.
        if job.read().state == "starting":
            job.update(state="failed", message=f"It did not start (status {result.returncode}).")


def _flag(name: str, value: object) -> list[str]:
    option = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"--{option}" if value else f"--no-{option}"]
    if name == "score_range" and isinstance(value, tuple):
        return [f"--{option}", *map(str, value)]
    if isinstance(value, tuple):
        return [f"--{option}={one}" for one in value]
    return [f"--{option}={value}"]


def save_upload(upload: UploadedFile) -> Path:
    """Saves an upload to disk, so that the usual reader can read it."""
    path = _session_folder() / upload.file_id / file_name(upload)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(upload.getvalue())
    return path


def file_name(upload: UploadedFile) -> str:
    """An upload's name, made safe as a file's."""
    return re.sub(r"[\\/\0]", "_", upload.name)[-120:]


def _session_folder() -> Path:
    """Private to this browser session, and deleted with it."""
    if "folder" not in st.session_state:
        st.session_state["folder"] = tempfile.TemporaryDirectory(prefix="memlens-")
    return Path(st.session_state["folder"].name)
