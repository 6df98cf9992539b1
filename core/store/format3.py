"""Reads entries of cache format 3 as format 4. The files themselves are never rewritten."""

from typing import Any

import pandas as pd

from core.data.dataset import Ids


def dataset_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields of a `DatasetRecord`. Only its notes said where the ids came from."""
    notes = " ".join(facts["notes"])
    if "ids no longer count the rows" in notes:
        return facts | {"ids_are": Ids.EARLIER_ROW_NUMBERS}
    return facts | {"ids_are": Ids.ROW_NUMBERS if "Ids count the rows." in notes else Ids.GIVEN}


def attribute_table(table: pd.DataFrame, raw_differences: dict[str, float]) -> pd.DataFrame:
    """Returns the attributes' effects with their raw differences, which were not stored."""
    return table.assign(raw_difference=table["attribute"].map(raw_differences))
