"""The plot of human against predicted scores, which Runs and Videos share."""

import plotly.graph_objects as go

from core.arrays import Ints
from core.render.figures import Axis, scatter_svg
from core.store.run_records import StoredRun
from dashboard import charts, ui
from dashboard.store import ItemContext


def _axes(context: ItemContext, run: StoredRun, rows: Ints) -> tuple[Axis, Axis]:
    human = context.items.dataset.scores(context.target)
    return (
        Axis(f"Predicted by {run.name}", run.predictions[rows], context.format_of(run)),
        Axis("Human score", human[rows], context.format),
    )


def figure(context: ItemContext, run: StoredRun, rows: Ints) -> go.Figure:
    """Returns the plot of these videos, each of which must have both scores."""
    across, up = _axes(context, run, rows)
    labels = [context.items.dataset.captions[row][0][:70] for row in rows]
    drawn = charts.scatter(across.values, up.values, labels, (across.title, up.title), run.on_scale)
    return charts.in_percent(drawn, across.shown, up.shown)


def offer_download(
    context: ItemContext, run: StoredRun, rows: Ints, split: str = "", note: str = ""
) -> None:
    """Draws the button that downloads the same plot."""
    heading = context.heading("Human against predicted scores", split, run.name)
    across, up = _axes(context, run, rows)
    note = f"Each dot is one of {len(rows):,} videos. {note}".strip()
    ui.download_svg(
        "predicted-against-human", lambda: scatter_svg(heading, across, up, note, run.on_scale)
    )
