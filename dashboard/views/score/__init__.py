"""The Score page, which scores and explains captions."""
