"""The script that `memlens serve` gives to Streamlit."""

from dashboard.app import run

run()
