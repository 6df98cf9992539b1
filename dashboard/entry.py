"""The function that Streamlit runs, for the two scripts that start the dashboard.

Streamlit looks for `app = st.App(...)` in a script's own text, so each script has that line.
"""


def page() -> None:
    """Runs the dashboard once. The server starts sooner for importing the pages only now."""
    from dashboard.app import rerun

    rerun()
