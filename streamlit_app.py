"""Makes a bare `streamlit run` open the dashboard."""

from dashboard.app import run

run()
