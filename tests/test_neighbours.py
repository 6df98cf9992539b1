"""Twenty more ways to save one table. Each is read right, at once or after a question."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.data.sources import read_dataset
from core.errors import UserError
from core.tables.choices import Choices
from tests import synthetic

CLEAN = synthetic.table(60)[["caption", "score"]].round(2)
PERCENT = (CLEAN["score"] * 100).round()
CSV = CLEAN.to_csv(index=False)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def workbook(rows, merged=()):
    def write(path):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(path)

    return write


def with_rows(frame, at, *rows):
    return pd.concat([frame[:at], pd.DataFrame(rows, columns=frame.columns), frame[at:]])


ROWS = CLEAN.to_numpy().tolist()
HALVES = CLEAN["score"][:30].mean(), CLEAN["score"][30:].mean()
# The content, the scores that it means, and the answers that the reader may ask for.
NEIGHBOURS = {
    "german_mean.csv": (
        csv(with_rows(CLEAN, 60, ["Mittelwert", CLEAN["score"].mean()]), sep=";", decimal=","),
        CLEAN["score"],
        {"skip_rows": "62"},
    ),
    "mean_sd_n.csv": (
        CSV + f"\nMean,{CLEAN['score'].mean():.2f}\nSD,{CLEAN['score'].std():.3f}\nN,60\n",
        CLEAN["score"],
        {},
    ),
    "brand_averages.csv": (
        csv(
            with_rows(
                with_rows(CLEAN, 60, ["Bolt Average", HALVES[1]]), 30, ["Acme Average", HALVES[0]]
            )
        ),
        CLEAN["score"],
        {"skip_rows": "32,63"},
    ),
    "merged_title.xlsx": (
        workbook([["Spring test"], ["caption", "score"], *ROWS], ["A1:B1"]),
        CLEAN["score"],
        {},
    ),
    "two_level_header.xlsx": (
        workbook(
            [["caption", "Results"], [None, "score", "viewers"], *([*row, 40] for row in ROWS)],
            ["A1:A2", "B1:C1"],
        ),
        CLEAN["score"],
        {},
    ),
    "remark_at_the_side.xlsx": (
        workbook([["caption", "score", None, "Checked in May"], *ROWS]),
        CLEAN["score"],
        {},
    ),
    "preamble_with_numbers.csv": (
        "Study,Spring\nYear,2026\nViewers,40\n\n" + CSV.replace("caption,score", "Copy,Recall"),
        CLEAN["score"],
        {"skip_rows": "1,2,3"},
    ),
    "comments.tsv": ("# exported 2026-05-01\n# v2\n" + csv(CLEAN, sep="\t"), CLEAN["score"], {}),
    "units_row.csv": (
        CSV.replace("\n", "\n(text),(share)\n", 1),
        CLEAN["score"],
        {"skip_rows": "2"},
    ),
    "pandas_default_names.csv": (
        csv(CLEAN.set_axis([0, 1], axis=1)),
        CLEAN["score"],
        {"header": True},
    ),
    "minus_one.csv": (
        csv(CLEAN.assign(score=PERCENT.mask(PERCENT.index % 9 == 0, -1))),
        PERCENT.mask(PERCENT.index % 9 == 0),
        {"missing": "-1"},
    ),
    "two_codes.csv": (
        csv(CLEAN.assign(score=[-99, 999, *PERCENT[2:]])),
        [np.nan, np.nan, *PERCENT[2:]],
        {"missing": ("-99", "999")},
    ),
    "nine_on_seven.csv": (
        csv(CLEAN.assign(score=[9, 9, *(np.arange(58) % 7 + 1)])),
        [np.nan, np.nan, *(np.arange(58) % 7 + 1)],
        {"missing": "9"},
    ),
    "division_by_zero.csv": (
        csv(CLEAN.assign(score=["#DIV/0!", *CLEAN["score"][1:]])),
        [np.nan, *CLEAN["score"][1:]],
        {},
    ),
    "grouped_views.csv": (
        csv(CLEAN.assign(score=[f"{int(1.3**row):,}" for row in range(60)])),
        [int(1.3**row) for row in range(60)],
        {},
    ),
    "french_numbers.csv": (
        csv(CLEAN.assign(score=[f"1\u202f{200 + row},5" for row in range(60)]), sep=";"),
        np.arange(60) + 1200.5,
        {},
    ),
    "out_of_five.csv": (
        csv(
            pd.DataFrame({"Copy": CLEAN["caption"], "Stars": [f"{n % 5 + 1}/5" for n in range(60)]})
        ),
        np.arange(60) % 5 + 1,
        {},
    ),
    "numpy_lists.csv": (
        csv(CLEAN.assign(caption=[str(np.array([text])) for text in CLEAN["caption"]])),
        CLEAN["score"],
        {},
    ),
    "rows.json": (json.dumps([["caption", "score"], *ROWS]), CLEAN["score"], {}),
    "r_write_table.txt": (csv(CLEAN, sep=" ", quoting=2), CLEAN["score"], {}),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_right_or_asked_about(tmp_path, name):
    content, scores, answers = NEIGHBOURS[name]
    path = tmp_path / name
    content(path) if callable(content) else path.write_text(content, "utf-8")
    if answers:
        with pytest.raises(UserError) as question:
            read_dataset(path)
        offered = {remedy.option.name for remedy in question.value.remedies}
        assert answers.keys() <= offered
    dataset = read_dataset(path, None, Choices(**answers))
    assert dataset.captions == [[caption] for caption in CLEAN["caption"]]
    np.testing.assert_array_equal(dataset.scores("score"), scores)
