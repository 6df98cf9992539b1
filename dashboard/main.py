"""The app that `memlens serve` gives to Streamlit."""

import streamlit as st

from dashboard.clip_server import ROUTES
from dashboard.entry import page

app = st.App(page, routes=ROUTES)
