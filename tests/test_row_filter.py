"""`--keep-rows`, which is declared once and works wherever a table is read."""

import pandas as pd
import pytest

import memlens as api
from tests import synthetic
from tests.conftest import memlens

ITEMS = synthetic.table(45).assign(phase=["Test", "test", "retest"] * 15, block=1.0)
PRACTICE = ITEMS.assign(phase="practice", score=0.1)
BOTH = pd.concat([PRACTICE, ITEMS])
KEEP = ["--keep-rows", "Phase=test", "--keep-rows", "phase=retest", "--keep-rows", "block=1"]


def test_every_command_takes_it_and_the_recipe_keeps_it(cache, tmp_path):
    BOTH.to_csv(path := tmp_path / "study.csv", index=False)
    told = memlens(cache, "build", path, "--runs", "explainable", *KEEP).err
    assert "Left out 45 rows of study.csv whose 'phase' is not test or retest." in told
    data = api.build(path, runs="explainable", cache=cache.root)
    assert data.videos["score"].tolist() == ITEMS["score"].tolist()

    scored = memlens(
        cache, "score", "--file", path, "--keep-rows", "phase=retest", "--format", "json"
    )
    assert [row["input"]["id"] for row in scored.json] == ITEMS["id"][2::3].tolist()
    options = "--dataset study --run mine --score-column score --format json".split()
    assert memlens(cache, "import-run", path, *options, *KEEP).json[0]["spearman"] > 0.999


def test_the_column_may_be_in_the_table_of_scores_alone(cache):
    options = {"keep_rows": ["phase=test", "phase=retest"], "runs": "explainable"}
    scores = BOTH[["id", "score", "phase"]]
    data = api.build(ITEMS[["id", "caption"]], "d", scores=scores, cache=cache.root, **options)
    assert data.videos["score"].tolist() == ITEMS["score"].tolist()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["phase=tset"], "No row has 'tset' in 'phase'. It holds: practice, Test, test, retest."),
        (["stage=test"], "has no column 'stage'"),
        (["phase"], "does not name a column and a value"),
        (["phase=retest", "id=1"], "has all the values"),
    ],
)
def test_a_rule_that_fits_no_row_is_refused(cache, rules, message):
    with pytest.raises(api.UserError, match=message):
        api.build(BOTH, "d", keep_rows=rules, cache=cache.root)
