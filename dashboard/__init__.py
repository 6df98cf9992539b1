"""The Streamlit app. It reads the cache, scores text, and leaves fitting runs to jobs."""
