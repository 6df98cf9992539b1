"""Files as people save them give what the clean file gives, or a message that names the cause."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.data.caption_file import read_caption_file
from core.data.sources import read_dataset
from core.errors import UserError
from core.tables import reader
from core.tables.choices import Choices
from core.tables.spreadsheet import to_csv
from tests import synthetic

CLEAN = synthetic.table(40)
CLEAN.loc[:4, "caption"] = ["NA", "null", 'Café; a "naïve", piñata', "It’s 5 € – really", "-1+1"]
CLEAN.loc[:1, "id"] = ["007", "7x"]


def text(before="", encoding="utf-8", frame=CLEAN, **options):
    return lambda path: path.write_bytes(
        (before + frame.to_csv(index=False, **options)).encode(encoding)
    )


def titled_workbook(path):
    with pd.ExcelWriter(path) as book:
        CLEAN.to_excel(book, index=False, startrow=3, startcol=1)
        book.sheets["Sheet1"]["A1"] = "Spring study"


VARIANTS = {
    "a.tsv": text(sep="\t"),
    "semicolons.csv": text(sep=";", decimal=","),
    "quoted-commas.csv": text(decimal=","),
    "windows.csv": text(encoding="cp1252", lineterminator="\r\n"),
    "mac.csv": text(lineterminator="\r"),
    "bom.CSV": text(encoding="utf-8-sig"),
    "unicode.txt": text(encoding="utf-16", sep="\t"),
    "hint.csv": text("sep=;\n", sep=";"),
    "title.csv": text("Study, spring 2026\n\n"),
    "padded-title.csv": text("Captions;;\n;;\n", sep=";"),
    "headers.csv": text(frame=CLEAN.set_axis([" Video ID", "CAPTION ", "Score"], axis=1)),
    "empty-rows.csv": lambda path: path.write_text(
        CLEAN.to_csv(index=False).replace("\n", "\n\n,,\n"), "utf-8"
    ),
    "a.xlsx": lambda path: CLEAN.to_excel(path, index=False),
    "titled.xlsx": titled_workbook,
    "a.json": lambda path: CLEAN.to_json(path, orient="records"),
    "columns.json": lambda path: CLEAN.to_json(path),
    "a.jsonl": lambda path: CLEAN.to_json(path, orient="records", lines=True),
    "a.parquet": lambda path: CLEAN.to_parquet(path),
}


def read(tmp_path, frame, **choice):
    frame.to_csv(tmp_path / "data.csv", index=False)
    return read_dataset(tmp_path / "data.csv", choices=Choices(**choice))


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_equals_the_clean_file(tmp_path, name):
    VARIANTS[name](tmp_path / name)
    dataset = read_dataset(tmp_path / name)
    assert dataset.ids == CLEAN["id"].tolist()
    assert dataset.captions == [[caption] for caption in CLEAN["caption"]]
    assert dataset.scores("score").tolist() == CLEAN["score"].tolist()
    assert dataset.folds.tolist() == read(tmp_path, CLEAN).folds.tolist()


@given(
    st.lists(
        st.text("aé°ñßÉ’“€–×½кот猫か😀🎉كן;,\"'", min_size=1).filter("–".__ne__),
        min_size=1,
        max_size=5,
    )
)
def test_any_utf8_captions_come_back(tmp_path_factory, captions):
    """A lone dash is left out, since it marks an empty cell."""
    path = tmp_path_factory.getbasetemp() / "any.csv"
    pd.DataFrame({"id": range(len(captions)), "caption": captions}).to_csv(path, index=False)
    assert read_caption_file(path).captions == [[caption] for caption in captions]


@pytest.mark.parametrize("name", ["lines.txt", "lines.csv"])
@pytest.mark.parametrize("header", ["", "Caption\n"])
def test_one_caption_a_line(tmp_path, name, header):
    captions = ["A dog runs, then sits", "NA", "A cat; a mat", "action", "A hat"]
    (tmp_path / name).write_text(header + "\n\n".join(captions))
    assert read_caption_file(tmp_path / name).captions == [[caption] for caption in captions]


def test_a_caption_that_reads_like_a_header_is_a_caption(tmp_path):
    frame = pd.DataFrame(
        {"copy": ["Buy now", "Action", *CLEAN["caption"][2:]], "recall": CLEAN["score"]}
    )
    assert read(tmp_path, frame).captions[:2] == [["Buy now"], ["Action"]]


def test_two_files_are_joined_by_id(tmp_path):
    CLEAN[["id", "caption"]].to_csv(tmp_path / "captions.csv", index=False)
    scores = pd.concat(
        [CLEAN[["id", "score"]][::-1], pd.DataFrame({"id": ["stray"], "score": [0.5]})]
    )
    scores.to_excel(tmp_path / "scores.xlsx", index=False)
    dataset = read_dataset(tmp_path / "captions.csv", tmp_path / "scores.xlsx")
    assert dataset.scores("score").tolist() == CLEAN["score"].tolist()
    assert "1 scored id with no caption: stray" in " ".join(dataset.notes)


def test_rows_with_one_id_are_one_item(tmp_path):
    dataset = read(tmp_path, pd.concat([CLEAN, CLEAN[:1].assign(caption="Again", score=None)]))
    assert dataset.captions[0] == ["NA", "Again"]
    assert len(dataset.ids) == len(CLEAN)


def test_identical_texts_and_groups_share_a_fold(tmp_path):
    frame = synthetic.table(90).assign(campaign=[f"c{row // 3}" for row in range(90)])
    frame.loc[[0, 40, 80], "caption"] = ["Same words!", "same WORDS", "Same, words."]
    frame["fold"] = read(tmp_path, frame, group_column="Campaign").folds
    assert frame.groupby("campaign")["fold"].nunique().max() == 1
    assert frame.loc[[0, 40, 80], "fold"].nunique() == 1
    assert frame["fold"].nunique() == 6


def test_left_out_rows_are_counted_and_named(tmp_path):
    frame = CLEAN.copy()
    frame.loc[[8, 9], "caption"] = ""
    frame.loc[10, "score"] = None
    dataset = read(tmp_path, frame)
    assert "Left out 2 rows of data.csv with no caption: 10, 11." in dataset.notes
    assert dataset.videos.set_index("id").loc["11", "split"] == "test"


def test_percentages_keep_their_scale(tmp_path):
    dataset = read(tmp_path, CLEAN.assign(score=[f"{40 + row}%" for row in range(40)]))
    assert dataset.ranges["score"] == (40, 79)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (CLEAN.assign(description="x"), "caption, description.*--text-column"),
        (CLEAN.rename(columns={"score": "hits"}).assign(misses=1), "hits, misses.*--score-column"),
        (
            CLEAN.set_axis(["Ad ID", "caption", "score"], axis=1).assign(**{"Ad ID": "a"}),
            "--id-column",
        ),
        (
            pd.concat([CLEAN, CLEAN[:1].assign(score=0.1)]),
            "'007' conflicting scores.*row 2.*row 42",
        ),
        (CLEAN.assign(score=None), "every cell of 'score' is empty"),
        (CLEAN.assign(score=0.5), "Constant scores"),
        (CLEAN[:12], "12 scored training items, too few"),
        (CLEAN.assign(caption="the same"), "1 independent group,"),
        (
            CLEAN.assign(score=["high", *CLEAN["score"][1:]]),
            "row 2, column 'score': 'high' is not a number",
        ),
        (
            CLEAN.assign(score=[f"1,{200 + row}" for row in range(40)]),
            "decimals or thousands",
        ),
        (CLEAN.assign(score=["inf", *CLEAN["score"][1:]]), "'inf' is not a number"),
        (
            CLEAN.assign(caption="x" * (limits.MAX_CAPTION_CHARACTERS + 1)),
            "row 2 has 50,001 characters",
        ),
        (CLEAN[:0], "no rows of data"),
    ],
)
def test_the_cause_is_named(tmp_path, frame, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, frame)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,caption,score\n1,a dog,0.5\n2,a cat, asleep,0.4\n", "row 3 has more cells"),
        ("a.xlsx", b"not a workbook", "not a valid .xlsx"),
        ("a.parquet", b"PAR1", "not a valid .parquet"),
        ("a.json", b"[{", "not a valid .json"),
        ("a.pdf", b"%PDF", "not a table"),
        ("a.csv", b"", "no rows of data"),
    ],
)
def test_broken_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_dataset(tmp_path / name)


def test_a_stray_quotation_mark_swallows_no_row(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        'id,caption\n1,"a dog\n2,"a cat, asleep"\n3,a 5" nail\n'
    )
    assert read_caption_file(path).captions == [['"a dog'], ["a cat, asleep"], ['a 5" nail']]


def test_limits(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(limits.MAX_FILE_MB * 1_000_001)
    with pytest.raises(UserError, match="the limit is 500 MB"):
        reader.read_table(tmp_path / "huge.csv")
    (tmp_path / "long.txt").write_text("a\n" * (limits.MAX_ROWS + 2))
    with pytest.raises(UserError, match="the limit is 2,000,000"):
        reader.read_table(tmp_path / "long.txt")


def test_formulas_stay_text_and_numbers_stay_numbers():
    frame = pd.DataFrame({"=text": ["=A1", "+1+1", "-x", "@y", " =z", "plain"], "number": -1.5})
    rows = list(csv.reader(io.StringIO(to_csv(frame))))
    assert [row[0] for row in rows] == ["'=text", "'=A1", "'+1+1", "'-x", "'@y", "' =z", "plain"]
    assert rows[1][1] == "-1.5"
