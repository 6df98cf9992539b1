"""Finds the tables in Markdown text, for the readers of tables and of scripts."""

import re
from collections.abc import Sequence

_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?\s*")
_BAR = re.compile(r"(?<!\\)\|")


def markdown_tables(lines: Sequence[str]) -> list[dict[int, list[str]]]:
    """Returns each table's cells by line number, from 1. Its header comes first."""
    tables = []
    for rule in (
        at for at in range(1, len(lines)) if "|" in lines[at] and _RULE.fullmatch(lines[at])
    ):
        end = next((at for at in range(rule, len(lines)) if "|" not in lines[at]), len(lines))
        rows = [rule - 1, *range(rule + 1, end)]
        tables.append({at + 1: _cells(lines[at]) for at in rows})
    return tables


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(inner)]
