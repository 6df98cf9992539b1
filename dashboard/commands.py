"""The dashboard changes the cache only by running the command line."""

import re
import subprocess
import sys
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import UserError
from dashboard import store

_PROGRESS = re.compile(r"^\[ *(\d+)%\] (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Job:
    dataset: str
    process: subprocess.Popen[bytes]
    log: Path

    def progress(self) -> tuple[float, str]:
        percent, message = (_PROGRESS.findall(self._output()) or [("0", "reading the data")])[-1]
        return int(percent) / 100, message

    def failure(self) -> str:
        output = _PROGRESS.sub("", self._output()).strip()
        if self.process.returncode == 2 and "Error: " in output:
            return output.partition("Error: ")[2]
        last_line = output.rpartition("\n")[2]
        return f"The command stopped with status {self.process.returncode}. {last_line}"

    def _output(self) -> str:
        return self.log.read_text("utf-8", errors="replace")


def start(dataset: str, command: str, /, *arguments: object, **options: object) -> Job:
    """Each value is one argument and no shell reads it, so users' text stays text."""
    options |= {"cache": store.cache().root}
    flags = [part for name, value in options.items() for part in _flag(name, value)]
    line = [
        sys.executable,
        "-P",
        "-X",
        "utf8",
        "-m",
        "memlens",
        command,
        *flags,
        "--",
        *map(str, arguments),
    ]
    log = _session_folder() / f"{uuid.uuid4().hex}.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(
            line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=stream
        )
    return Job(dataset, process, log)


def _flag(name: str, value: object) -> list[str]:
    option = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"--{option}" if value else f"--no-{option}"]
    if isinstance(value, tuple):
        return [f"--{option}", *map(str, value)]
    return [f"--{option}={value}"]


def wait_for(job: Job) -> None:
    if job.process.wait():
        raise UserError(job.failure())


def save_upload(upload: UploadedFile) -> Path:
    """Uploads are read from disk by the same reader as any other file."""
    name = re.sub(r"[\\/\0]", "_", upload.name)[-120:]
    path = _session_folder() / upload.file_id / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(upload.getvalue())
    return path


def _session_folder() -> Path:
    """Private to this browser session, and deleted with it."""
    if "folder" not in st.session_state:
        st.session_state["folder"] = tempfile.TemporaryDirectory(prefix="memlens-")
    return Path(st.session_state["folder"].name)
