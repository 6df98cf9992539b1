"""The app that `memlens serve` gives to Streamlit."""

import streamlit as st

from dashboard.clip_server import ROUTES


def page() -> None:
    """Runs the dashboard once. The server starts sooner for importing the pages only now."""
    from dashboard.app import rerun

    rerun()


app = st.App(page, routes=ROUTES)
