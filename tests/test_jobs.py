"""A job's record tells the truth, whatever happens to its process."""

import os
import subprocess
import sys
import time
from pathlib import Path

from core.store.jobs import VARIABLE, JobFile, list_jobs
from tests import synthetic

WAITING = """
import time
from core.store.jobs import own_job
with own_job().running():
    own_job().report("halfway", 0.5)
    time.sleep(300)
"""


def start(cache, *arguments):
    file = JobFile.create(cache.root, "Building", "d", "build")
    line = [sys.executable, *map(str, arguments)]
    return file, subprocess.Popen(line, env=os.environ | {VARIABLE: str(file.path)})


def halfway(cache):
    file, process = start(cache, "-c", WAITING)
    while file.read().fraction == 0:
        assert process.poll() is None
        time.sleep(0.05)
    return file, process


def test_a_command_records_its_end_and_its_notes(cache, tmp_path):
    table = synthetic.write_table(tmp_path / "d.csv", 40)
    for runs, state in {"explainable": "done", "nonsense": "failed"}.items():
        command = ["-m", "memlens", "build", table, "--runs", runs, "--cache", cache.root]
        file, process = start(cache, *command)
        process.wait()
        assert file.read().state == state
    done, failed = list_jobs(cache.root)
    assert "Read captions from 'caption'" in done.notes[0]
    assert failed.message.startswith("There is no run 'nonsense'")


def test_a_killed_job_is_seen_to_have_failed(cache):
    file, process = halfway(cache)
    job = file.read()
    assert (job.state, job.message) == ("running", "halfway")
    assert job.seconds_left() > 0
    process.kill()
    process.wait()
    assert file.read().state == "failed"
    file.dismiss()
    assert list((cache.root / "jobs").iterdir()) == []


def test_cancelling_stops_the_process_even_before_it_starts(cache):
    file, process = halfway(cache)
    file.cancel()
    assert process.wait(60) != 0
    assert file.read().state == "cancelled"
    file, process = start(cache, "-c", WAITING)
    file.cancel()
    assert process.wait(60) != 0
    assert file.read().state == "cancelled"


def test_a_record_is_saved_though_a_reader_holds_it_as_on_windows(cache, monkeypatch):
    file = JobFile.create(cache.root, "Building", "d", "build")
    replace, refusals = Path.replace, [PermissionError("in use")] * 3

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    file.update(message="saved")
    assert (file.read().message, refusals) == ("saved", [])
