"""Starts background jobs from a page, and shows their progress, Cancel button and outcome.

A `place` is a name for the spot on a page where a job is shown. Each place runs one job at a time.
A job that would replace stored data waits for the user's consent.
"""

import threading
from collections.abc import Sequence
from functools import partial

import streamlit as st
from msgspec.structs import replace

from core.errors import UserError
from core.jobs import Job, JobFile, list_jobs
from core.planning.losses import Loss, describe_losses
from core.planning.requests import BuildRequest, FetchRequest, Request
from dashboard import access, confirmation, controls, jobs, state, store, ui

REFRESH_SECONDS = 1
_STARTING = threading.Lock()


def button(label: str, place: str, key: str = "") -> bool:
    """Draws a button, and returns whether it was pressed. It is hidden while `place` has a job.

    Act on it in this rerun: a callback's arguments would lack text that was typed just before.
    If the page's choices decide the `place`, give a fixed `key`, so that a press which comes right
    after a choice still counts.
    """
    if _is_busy(place):
        return False
    return controls.button(label, f"start {key or place}", type="primary")


def start(title: str, place: str, request: Request) -> None:
    """Starts a job, and reruns the page so that `show(place)` has its progress."""
    _launch(title, place, request)
    st.rerun()


def start_if_agreed(
    title: str,
    place: str,
    request: BuildRequest | FetchRequest,
    losses: Sequence[Loss],
    on_no: confirmation.Action | None = None,
) -> None:
    """Lists what the job would take away, and starts it if the user accepts just those losses."""
    remedies = dict.fromkeys(loss.remedy for loss in losses if loss.remedy)
    lost = f"Take this away from “{request.dataset}”: {describe_losses(losses)}?"
    question = ui.error_text(UserError(f"{lost} Your own files stay.", *remedies))
    agreed = replace(request, accepted=tuple(losses))
    confirmation.ask(question, "Yes, replace it", partial(_launch, title, place, agreed), on_no)


def _launch(title: str, place: str, request: Request) -> None:
    with _STARTING:
        if _is_busy(place):  # A second press, or a second tab.
            return
        for job in _jobs_at([place]):
            _dismiss(job)
        file = JobFile.create(store.cache().root, title, request, place)
        st.session_state.setdefault("started", set()).add(file.read().id)
        jobs.start(file)


def show(*places: str, then: str | None = "runs", **choices: str) -> None:
    """Draws the progress or outcome of the jobs at `places`.

    When a job that this tab started succeeds, the browser goes to the page `then`, with `choices`
    in its URL. If `then` is None, any job that has succeeded is dismissed instead.
    """
    started: set[str] = st.session_state.setdefault("started", set())
    for job in _jobs_at(places):
        if job.is_active:
            with st.container(border=True):
                _follow(job.id)
            continue
        if job.state == "done" and not then:
            _dismiss(job)
            st.rerun()
        if job.state == "done" and then and job.id in started:
            ui.go(state.link(then, dataset=job.request.dataset, **choices), once=job.id)
        _show_ended(job)


def places_other_than(*places: str) -> list[str]:
    """Returns the places of all jobs, except for these."""
    return [job.place for job in _jobs_at([]) if job.place not in places]


def forget_finished(dataset: str) -> list[str]:
    """Dismisses the data set's finished jobs, and returns their warnings."""
    finished = [
        job for job in _jobs_at([]) if job.state == "done" and job.request.dataset == dataset
    ]
    for job in finished:
        _dismiss(job)
    return [warning for job in finished for warning in job.warnings]


def mention_elsewhere() -> None:
    """Draws one line for each job that needs attention. No timer runs on such a page."""
    for job in _jobs_at([]):
        if job.state == "failed" or job.is_active:
            status = "under way" if job.is_active else "needs an answer" if job.losses else "failed"
            ui.links(ui.Link(f"{job.title}: {status}. See Data", state.link("data")))


def _jobs_at(places: Sequence[str]) -> list[Job]:
    """Returns the jobs of these places, or with no places all that are shown anywhere.

    A short command has no place, and is never shown.
    """
    shown = [job for job in list_jobs(store.cache().root) if job.place]
    return [job for job in shown if job.place in places] if places else shown


def _is_busy(place: str) -> bool:
    return any(job.is_active for job in _jobs_at([place]))


def _dismiss(job: Job) -> None:
    JobFile.of(store.cache().root, job.id).dismiss()


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(job_id: str) -> None:
    job = next((one for one in _jobs_at([]) if one.id == job_id and one.is_active), None)
    if job is None:
        st.rerun()
    st.progress(job.fraction)
    ui.note(f"{job.title}: {job.message}. {_time_left(job)}")
    st.button("Cancel", f"cancel {job.id}", on_click=JobFile.of(store.cache().root, job.id).cancel)


def _time_left(job: Job) -> str:
    seconds = job.seconds_left()
    if seconds is None:
        return "Working out the time left."
    if seconds < 90:
        return f"About {max(5 * round(seconds / 5), 5)} seconds left."
    return f"About {seconds / 60:,.0f} minutes left."


def _show_ended(job: Job) -> None:
    """Says how a job ended, and asks for consent if it stopped before a loss."""
    may_replace = job.losses and not access.is_shared()
    if may_replace and isinstance(job.request, BuildRequest | FetchRequest):
        # The job refused to take something away, and changed nothing.
        start_if_agreed(job.title, job.place, job.request, job.losses, partial(_dismiss, job))
        return
    with st.container(border=True):
        if job.state == "failed":
            ui.problem(job.error, f"{job.title} did not work: ")
        elif job.state == "cancelled":
            ui.say(f"{job.title} was cancelled. Earlier results and finished runs are kept.")
        else:
            ui.links(
                ui.Link(
                    f"{job.title}: done. See its runs",
                    state.link("runs", dataset=job.request.dataset),
                )
            )
        st.button("Dismiss", f"dismiss {job.id}", on_click=_dismiss, args=(job,))
