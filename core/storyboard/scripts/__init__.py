"""Readers of scripts. `files` chooses among `screenplay`, `table` and `text`.

Each gives a `Script`, whose parts carry labels. Only the labels decide what is seen, and every word
that is not seen is kept as unscored text.
"""
