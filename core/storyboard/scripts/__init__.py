"""Readers of scripts. `files` chooses among `screenplay`, `table` and `text`.

Each gives a `Script`, whose parts carry labels. The labels decide which text is "seen", which
means that it describes the picture and is scored. All other text is kept as unscored text.
"""
