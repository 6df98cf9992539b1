"""A job's record tells the truth, whatever happens to its process."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from core.jobs import JobFile, list_jobs
from core.planning.requests import BuildRequest, FindingRequest
from tests import synthetic
from tests.pages import draw

pytestmark = pytest.mark.slow

WAITING = """
import pathlib, sys, time
from core.jobs import JobFile
with (file := JobFile(pathlib.Path(sys.argv[1]))).running():
    file.report("halfway", 0.5)
    time.sleep(300)
"""


def start(cache, *arguments, **options):
    file = JobFile.create(cache.root, "Building", BuildRequest.parse("d", options), "build")
    return file, subprocess.Popen([sys.executable, *arguments, file.path])


def halfway(cache):
    file, process = start(cache, "-c", WAITING)
    while file.read().fraction == 0:
        assert process.poll() is None
        time.sleep(0.05)
    return file, process


def test_a_job_carries_out_its_request_and_records_its_end(cache, tmp_path):
    table = synthetic.write_table(tmp_path / "d.csv", 40)
    requests = [
        {"data": table, "runs": "explainable", "score_range": (0, 2)},
        {"data": synthetic.write_table(tmp_path / "fewer.csv", 35)},
    ]
    for options in requests:
        start(cache, "-m", "memlens.job", **options)[1].wait()
    done, refused = list_jobs(cache.root)
    assert (done.state, done.request) == ("done", BuildRequest.parse("d", requests[0]))
    assert cache.open("d").record.ranges == {"score": (0, 2)}
    assert refused.state == "failed"
    assert [loss.description for loss in refused.losses] == [
        "5 of its 40 items (36, 37, 38 and 2 more)"
    ]
    assert str(refused.error).endswith("Go ahead anyway with --replace.")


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
    file = JobFile.create(cache.root, "Building", BuildRequest("d"), "build")
    replace, refusals = Path.replace, [PermissionError("in use")] * 3

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    file.update(message="saved")
    assert (file.read().message, refusals) == ("saved", [])


def test_data_shows_a_failed_job_that_another_page_started(cache, monkeypatch):
    request = FindingRequest("trecvid", "woman/TRECVid")
    file = JobFile.create(cache.root, "Checking a claim", request, request.check)
    file.update(state="failed", message="The download broke off.")
    assert "The download broke off." in draw(cache, monkeypatch, "data")
