"""The dashboard's pages. Each module draws one page or a large part of one, in screen order."""
