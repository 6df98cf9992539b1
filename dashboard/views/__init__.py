"""One module a page, or a large part of one. Each reads in screen order."""
