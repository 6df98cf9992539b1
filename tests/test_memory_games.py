"""Memory games: vigilance repeats, no key press, time-outs, and people who press on everything."""

import numpy as np
import pandas as pd
import pytest

from core.data.sources import read_dataset
from core.errors import UserError
from core.tables.choices import Choices
from tests import synthetic

TRIALS = synthetic.trials(people=12, items=synthetic.table(40))[0].reset_index(drop=True)
RATES = TRIALS.groupby(["repeat", "id"], sort=False)["response"].mean()
STUDY = {"participant_column": "person", "repeat_column": "repeat", "score_column": "response"}


def read(rows, **choices):
    return read_dataset(rows, choices=Choices.parse(STUDY | choices))


def first_remedy(rows, **choices):
    with pytest.raises(UserError) as asked:
        read(rows, **choices)
    remedy = asked.value.remedies[0]
    return choices | {
        remedy.option.name: remedy.values if "rows" in remedy.option.name else remedy.values[0]
    }


def assert_true_rates(dataset):
    videos = dataset.videos.set_index("id")
    for target, rates in (("score", RATES[1]), ("false_alarms", RATES[0])):
        np.testing.assert_allclose(videos[target][rates.index], rates)


def test_a_vigilance_repeat_is_asked_about():
    kinds = TRIALS["repeat"].map({0: "target", 1: "target repeat"})
    vigilance = TRIALS[TRIALS["repeat"] == 0][:60].assign(repeat="check", response=1)
    rows = pd.concat([TRIALS.assign(repeat=kinds), vigilance])
    answer = first_remedy(rows, repeat_column="repeat=target repeat")
    assert answer["keep_rows"] == ("repeat!=check",)
    assert_true_rates(read(rows, **answer))


def test_several_values_can_mark_a_repeat():
    kinds = np.where(TRIALS["repeat"], np.resize(["near", "far"], len(TRIALS)), "first")
    assert_true_rates(read(TRIALS.assign(repeat=kinds), repeat_column="repeat=near,far"))


@pytest.mark.parametrize("press", ["space", "['space']", "1", "yes", "32"])
@pytest.mark.parametrize("nothing", ["", "None", "NA"])
def test_no_key_press_is_asked_about_and_is_an_answer(press, nothing):
    rows = TRIALS.assign(response=np.where(TRIALS["response"], press, nothing))
    answer = first_remedy(rows)
    assert answer == {"no_response": "no"}
    assert_true_rates(read(rows, **answer))


def test_none_can_be_a_label():
    rows = TRIALS.assign(response=np.where(TRIALS["response"], "space", "None"))
    assert_true_rates(read(rows, score_labels="None,space"))


@pytest.mark.parametrize("code", [-1, 2, 9, -99])
def test_a_third_response_is_asked_about(code):
    rows = pd.concat([TRIALS, TRIALS[:30].assign(person="late", response=code)])
    answer = first_remedy(rows)
    assert answer == {"missing": str(code)}
    assert_true_rates(read(rows, **answer))


def test_a_time_out_beside_empty_cells_is_asked_about():
    rows = pd.concat(
        [TRIALS.replace({"response": {0: ""}}), TRIALS[:30].assign(person="late", response=-1)]
    )
    assert_true_rates(read(rows, **first_remedy(rows, no_response="no")))


def test_people_who_press_on_everything_are_named_and_can_be_left_out():
    rows = pd.concat([TRIALS, TRIALS[TRIALS["person"] == 0].assign(person="bot", response=1)])
    assert "50% or more for 1 participant: bot (100%)" in " ".join(read(rows).notes)
    screened = read(rows, max_false_alarms=0.5)
    assert "above 0.5, 1 participant: bot (100%)" in " ".join(screened.notes)
    assert_true_rates(screened)
    with pytest.raises(UserError, match="from 0 to 1"):
        read(rows, max_false_alarms=50)
    with pytest.raises(UserError, match="participants and for repeats"):
        read(rows, max_false_alarms=0.5, participant_column="unknown")


def test_a_pressed_key_is_no_phase():
    rows = TRIALS[TRIALS["repeat"] == 0].drop(columns="repeat")
    rows["key"] = np.random.default_rng(0).choice(["f", "j"], len(rows))
    with pytest.raises(UserError) as asked:
        read(rows, repeat_column=None)
    assert "phase" not in str(asked.value)
    assert "--keep-rows" not in str(asked.value)
    assert len(read(rows, **first_remedy(rows, repeat_column=None)).ids) == 40


def test_outcomes_and_a_column_for_each_item_get_the_form_that_is_needed():
    outcomes = np.array([["CR", "FA"], ["Miss", "Hit"]])[TRIALS["repeat"], TRIALS["response"]]
    with pytest.raises(UserError, match="Save them as two columns"):
        read(TRIALS.assign(response=outcomes).drop(columns="repeat"), repeat_column=None)
    wide = TRIALS.pivot_table("response", "person", "id").add_prefix("v").reset_index()
    with pytest.raises(UserError, match="a column for each item"):
        read_dataset(wide)
