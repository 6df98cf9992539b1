"""The Streamlit app. It reads the cache, scores text, and leaves fitting to background jobs."""
