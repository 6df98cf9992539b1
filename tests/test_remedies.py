"""Each question about a table is followed, by the words of its own remedy, to the right result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.sources import read_dataset
from core.errors import UserError
from core.options import Kind
from core.tables.choices import Choices
from core.tables.reader import read_table
from core.text.tokens import split_words, tokenize
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw

ITEMS = synthetic.table(60)
STUDY, _ = synthetic.trials(people=8, items=ITEMS)
PLAIN = {"participant_column": "person", "repeat_column": "repeat"}
RATES = ["score", "false_alarms", "d_prime"]


def following(source, wanted, **given):
    """Reads a table, and answers each question with the one of its remedies that is `wanted`."""
    for value in wanted:
        with pytest.raises(UserError) as asked:
            read_dataset(source, None, Choices.parse(given))
        (remedy,) = [one for one in asked.value.remedies if one.values[:1] == (value,)]
        given[remedy.option.name] = remedy.values if remedy.option.kind is Kind.NAMES else value
    return read_dataset(source, None, Choices.parse(given))


def saved(tmp_path, text, name="t.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def as_psychopy():
    """Accuracy as 1 and 0, a practice block with empty cells, and a comma at each line's end."""
    correct = (STUDY["response"] == STUDY["repeat"]).astype(int)
    rows = {"participant": STUDY["person"], "sentence": STUDY["caption"], "old": STUDY["repeat"]}
    frame = pd.DataFrame(
        rows | {"key_resp.corr": correct, "key_resp.rt": STUDY.index / 997, "": ""}
    )
    frame = pd.concat([pd.DataFrame({"participant": range(8)}), frame])
    options = {"participant_column": "participant", "score_column": "key_resp.corr"}
    return frame, ["correct"], options | {"repeat_column": "old"}


def as_jspsych():
    """A study phase that is answered too, stimuli in HTML, and fixation rows."""
    test = pd.DataFrame(
        {
            "subject": STUDY["person"],
            "phase": "test",
            "stimulus": '<p style="font-size:32px">' + STUDY["caption"] + "</p>",
            "is_old": STUDY["repeat"].map({1: "true", 0: "false"}),
            "correct": STUDY["response"] == STUDY["repeat"],
        }
    )
    study = test[test["is_old"] == "true"].assign(phase="study", correct=True)
    frame = pd.concat([test.assign(stimulus=None, correct=None), test, study])
    options = {
        "participant_column": "subject",
        "score_column": "correct",
        "text_column": "stimulus",
    }
    return frame, ["phase=test", "correct"], options | {"repeat_column": "is_old"}


def as_gorilla():
    """A row for each zone of a screen, with 0 as the accuracy of those that take no answer."""
    keys = pd.DataFrame(
        {
            "Participant Private ID": STUDY["person"] + 900,
            "Zone Type": "response_keyboard",
            "Correct": (STUDY["response"] == STUDY["repeat"]).astype(int),
            "sentence": STUDY["caption"],
            "ANSWER": STUDY["repeat"].map({1: "old", 0: "new"}),
        }
    )
    frame = pd.concat([keys.assign(Correct=0, **{"Zone Type": "fixation"}), keys])
    options = {"participant_column": "Participant Private ID", "score_column": "Correct"}
    return frame, ["Zone Type=response_keyboard", "correct"], options | {"repeat_column": "ANSWER"}


@pytest.mark.parametrize("software", [as_psychopy, as_jspsych, as_gorilla])
def test_one_study_gives_the_same_rates_however_it_was_saved(tmp_path, software):
    frame, answers, options = software()
    dataset = following(saved(tmp_path, frame.to_csv(index=False)), answers, **options)
    plain = read_dataset(STUDY, None, Choices.parse(PLAIN))
    np.testing.assert_allclose(dataset.videos[RATES], plain.videos[RATES])
    assert [split_words(one) for (one,) in dataset.captions] == list(
        map(split_words, ITEMS["caption"])
    )
    left_out = sum(
        int(note.split()[2].replace(",", "")) for note in dataset.notes if "Left out" in note
    )
    assert f"Summed up {len(frame) - left_out:,} trials of 8 participants" in dataset.notes[-1]
    assert len(frame) - left_out == len(STUDY)


@pytest.mark.parametrize("meaning", [None, "seen", "correct"])
def test_answers_that_show_no_memory_are_never_built(meaning):
    guesses = STUDY.assign(response=(STUDY.index % 5 < 2) & (STUDY["person"] + STUDY["repeat"] < 7))
    with pytest.raises(UserError, match="--score-labels"):
        read_dataset(guesses, None, Choices.parse(PLAIN | {"response_means": meaning}))


def test_ratings_of_recurring_items_are_asked_about_whatever_the_columns_are_called():
    rng = np.random.default_rng(0)
    sliders = STUDY.assign(score=rng.uniform(0, 100, len(STUDY)))[["person", "caption", "score"]]
    with pytest.raises(UserError, match="looks like trials"):
        read_dataset(sliders.rename(columns={"person": "zq"}))


def test_a_target_with_too_few_items_is_left_out():
    is_lure = STUDY["id"].astype(int) > 45
    dataset = read_dataset(STUDY[is_lure != STUDY["repeat"]], None, Choices.parse(PLAIN))
    assert list(dataset.ranges) == list(dataset.reliability) == ["score"]
    assert sum("Left out the target" in note for note in dataset.notes) == 3


def test_an_item_with_no_viewers_has_no_score():
    frame = ITEMS.assign(n=40)
    frame.loc[:2, ["score", "n"]] = 0
    dataset = read_dataset(frame, None, Choices(viewers_column="n"))
    assert dataset.videos["split"].tolist() == ["test"] * 3 + ["train"] * 57


@pytest.mark.parametrize("item_deviation", [0.0, 0.5])
def test_the_bias_of_a_lists_participants_is_no_reliability(item_deviation):
    errors = []
    for seed in range(20):  # one study errs by about 0.045
        rng, items = np.random.default_rng(seed), synthetic.table(300)[["id", "caption"]]
        items = items.assign(true=rng.normal(0, item_deviation, 300), list=items.index % 3)
        people = pd.DataFrame({"person": range(24), "bias": rng.normal(size=24)})
        rows = items.merge(people.assign(list=people["person"] % 3))
        rows["score"] = rows["true"] + rows["bias"] + rng.normal(size=len(rows))
        table = rows[["id", "caption", "person", "score"]]
        dataset = read_dataset(table, None, Choices(participant_column="person"))
        truth = items["true"].var() / dataset.scores("score").var()
        errors.append(dataset.reliability["score"] - truth)
    assert abs(np.mean(errors)) < 0.04


def with_scores(cells):
    return ITEMS.assign(score=[*cells, *ITEMS["score"][len(cells) :]])


@pytest.mark.parametrize(
    "cells", [["(1.6)"], ["83%*"], ["2.2K"] * 40, ["68%"] * 20, ["0:01:07"] * 60, ["tbd"] * 25]
)
def test_no_remedy_drops_a_figure_or_much_of_a_column(cells):
    with pytest.raises(UserError, match="Save") as asked:
        read_dataset(with_scores(cells))
    assert asked.value.remedies == ()


def test_a_few_cells_without_a_figure_may_be_missing():
    dataset = following(with_scores(["tbd", "pending", "#DIV/0!"]), ["tbd"])
    np.testing.assert_array_equal(dataset.scores("score"), [np.nan] * 3 + [*ITEMS["score"][3:]])


def test_a_scale_with_labelled_ends_keeps_its_steps():
    steps = np.array([1, 2, 4, 5] * 15)
    cells = pd.Series(steps).astype(str).replace({"1": "1 - Not at all", "5": "5 (Extremely)"})
    dataset = following(ITEMS.assign(score=cells), ["1 - Not at all,2,3,4,5 (Extremely)"])
    assert dataset.scores("score").tolist() == (steps - 1).tolist()


@pytest.mark.parametrize("place", [0, 30, 60])
def test_summary_rows_are_asked_about_wherever_they_stand(tmp_path, place):
    lines = ITEMS[["caption", "score"]].to_csv(index=False).splitlines()
    lines[place + 1 : place + 1] = ["Average,0.71", "SD,0.1", "Norm,0.6"]
    rows = ",".join(str(place + row) for row in (2, 3, 4))
    dataset = following(saved(tmp_path, "\n".join(lines)), [rows])
    assert dataset.scores("score").tolist() == ITEMS["score"].tolist()


def test_groups_that_are_named_once_are_asked_about():
    groups = [f"Brand {row}" if row % 4 == 0 else "" for row in ITEMS.index]
    assert not following(ITEMS.assign(group=groups), ["none"]).videos["group"].any()


@pytest.mark.parametrize(
    "text",
    [
        ITEMS.to_csv(sep="\t", quoting=2, index_label=False),
        ITEMS.to_csv(sep=" ", quoting=2, index_label=False),
        ITEMS.to_csv(index_label=False),
        "# Ads\n\n|id|caption|score|\n|-|:-:|--|\n"
        + ITEMS.to_csv(sep="|", header=False, index=False),
        "id,caption,score\nTotal,,42000\n" + ITEMS.to_csv(header=False, index=False),
    ],
    ids=["R with tabs", "R with spaces", "R with commas", "Markdown", "a total on top"],
)
def test_ordinary_forms_draw_no_question(tmp_path, text):
    dataset = read_dataset(saved(tmp_path, text, "t.txt"))
    assert (dataset.ids, dataset.scores("score").tolist()) == (
        ITEMS["id"].tolist(),
        ITEMS["score"].tolist(),
    )
    assert dataset.captions == [[caption] for caption in ITEMS["caption"]]


def test_items_in_columns_are_named_as_the_cause():
    with pytest.raises(UserError, match="items must be rows"):
        read_dataset(pd.DataFrame(np.eye(60), columns="Rate: " + ITEMS["caption"]))


@given(
    st.lists(st.sampled_from(["<b>", "</P>", '<img src="dog.png">', "&nbsp;", " a dog ", "<cat>"]))
)
def test_html_is_no_word_and_moves_no_offset(pieces):
    text = "".join(pieces)
    words = [text[start:end] for _, start, end in tokenize(text)]
    assert words == [
        w for one in pieces for w in {" a dog ": ["a", "dog"], "<cat>": ["cat"]}.get(one, [])
    ]


def test_a_damaged_workbook_gets_a_message(tmp_path):
    ITEMS.to_excel(path := tmp_path / "a.xlsx", index=False)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole), size=60):
        path.write_bytes(whole[:place] + b"\xff\x00\xff" + whole[place + 3 :])
        try:
            read_table(path)
        except UserError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("frame", "message"), [(ITEMS[["id", "caption"]], "needs human scores"), (ITEMS[:0], "no rows")]
)
def test_data_says_what_a_table_lacks(cache, tmp_path, monkeypatch, frame, message):
    path = saved(tmp_path, frame.to_csv(index=False))
    source = "Folder or file on this machine"
    assert message in draw(cache, monkeypatch, "data", source=source, path=str(path))


def test_a_label_that_starts_with_a_dash_is_no_formula(cache, tmp_path):
    path = saved(tmp_path, "caption,label\nA dog runs,-Other\nA cat naps,Brand\n")
    assert ",'-Other," in memlens(cache, "score", "--file", path, "--format", "csv").out
