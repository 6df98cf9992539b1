"""The Storyboard page."""
