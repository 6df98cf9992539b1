"""Files that invite a wrong guess. Each is read right, or gets a question whose remedy works."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import memlens as api
from core.data.caption_file import read_caption_file
from core.data.clips import local_video
from core.data.features import read_features
from core.data.predictions import read_predictions
from core.data.sources import read_dataset
from core.errors import UserError
from core.tables.choices import Choices
from tests import synthetic
from tests.conftest import memlens, quick_build

CLEAN = synthetic.table(48)
SENTENCES = ["A pelican drops a shell.", "A tailor folds a coat.", "A mule pulls a heavy cart."]


def write(tmp_path, name, content, encoding="utf-8"):
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    return path


def captions_in(path, **choices):
    return [" | ".join(row) for row in read_caption_file(path, Choices(**choices)).captions]


def assert_clean(dataset, target="score"):
    assert dataset.captions == [[caption] for caption in CLEAN["caption"]]
    assert dataset.scores(target).tolist() == CLEAN["score"].tolist()


@pytest.mark.parametrize(
    ("label", "figure"),
    [("Total", "sum"), ("MEAN", "mean"), ("Average score:", "mean"), ("Grand total (all)", "sum")],
)
@pytest.mark.parametrize("row", ["99,{0},{1:.2f}", "{0},,{1:.2f}", "{0},{0},{1}"])
def test_a_foot_that_adds_up_is_left_out_and_named(tmp_path, label, figure, row):
    foot = row.format(label, CLEAN["score"].agg(figure))
    dataset = read_dataset(write(tmp_path, "a.csv", CLEAN.to_csv(index=False) + foot))
    assert_clean(dataset)
    assert "as a summary of the others: 50." in " ".join(dataset.notes)


def test_a_label_alone_drops_no_row(tmp_path):
    inside = CLEAN.assign(caption=["Max", "Total.", *CLEAN["caption"][2:]])
    with pytest.raises(UserError, match=r"--skip-rows 2,3\. Or keep them"):
        read_dataset(path := write(tmp_path, "a.csv", inside))
    assert read_dataset(path, None, Choices(skip_rows="none")).captions[:2] == [["Max"], ["Total."]]
    path = write(tmp_path, "a.csv", CLEAN.to_csv(index=False) + "49,Max,0.6")
    with pytest.raises(UserError, match=r"--skip-rows 50\. Or keep them"):
        read_dataset(path)
    assert_clean(read_dataset(path, None, Choices(skip_rows="50")))
    assert read_dataset(path, None, Choices(skip_rows="none")).captions[-1] == ["Max"]


def test_rows_are_left_out_of_the_table_that_is_named(tmp_path):
    captions = write(tmp_path, "a.csv", CLEAN[["id", "caption"]])
    text = CLEAN[["id", "score"]].to_csv(index=False)
    scores = write(tmp_path, "b.csv", text.replace("\n", "\nId,Rating\n", 1))
    with pytest.raises(UserError, match="--skip-rows scores:2"):
        read_dataset(captions, scores)
    assert_clean(read_dataset(captions, scores, Choices(skip_rows="scores:2")))


def test_average_is_an_item_in_a_list_of_words(tmp_path):
    words = ["average", *(f"{thing}{s}" for thing in synthetic.THINGS for s in ("", "s", "y"))]
    frame = CLEAN.assign(caption=words[:48])
    assert read_dataset(write(tmp_path, "a.csv", frame)).captions[0] == ["average"]


@pytest.mark.parametrize("stray", [-99, 999, -1, 75, CLEAN["score"][1:].sum()])
def test_a_stray_score_is_a_question(tmp_path, stray):
    path = write(tmp_path, "a.csv", CLEAN.assign(score=[stray, *CLEAN["score"][1:]]))
    with pytest.raises(UserError, match=r"far from its other values, in 1 row: 2\."):
        read_dataset(path)
    assert read_dataset(path, None, Choices(score_range=(-99, 999))).scores("score")[0] == stray


@pytest.mark.parametrize("scale", [[-1, 0, 1], [0, 1], range(1, 10), [40, 62, 99, 71, 88]])
def test_ordinary_scales_need_no_option(tmp_path, scale):
    scores = np.resize(list(scale), 48)
    dataset = read_dataset(write(tmp_path, "a.csv", CLEAN.assign(score=scores)))
    assert dataset.scores("score").tolist() == scores.tolist()


@pytest.mark.parametrize("mark", ".,")
def test_thousands_beside_hundreds_are_a_question(tmp_path, mark):
    frame = CLEAN.assign(score=[f"1{mark}204", "950"] * 24)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_json(tmp_path / "a.json", orient="records")
    write(tmp_path, "a.csv", frame.to_csv(index=False, sep=";"))
    for path in tmp_path.iterdir():
        with pytest.raises(UserError, match="decimals or thousands"):
            read_dataset(path)
        for decimal in ".,":
            scores = read_dataset(path, None, Choices(decimal=decimal, missing="none")).scores
            assert scores("score")[0] == (1.204 if decimal == mark else 1204)
    typed = CLEAN.assign(score=[56.525, 50] * 24)
    assert read_dataset(typed).scores("score")[0] == 56.525


def test_no_id_and_no_group_can_be_said(tmp_path):
    frame = CLEAN.drop(columns="id").assign(**{"Brand ID": [1, 2] * 24, "group": ["A", "B"] * 24})
    path = write(tmp_path, "a.csv", frame)
    with pytest.raises(UserError, match="or say none, with --id-column"):
        read_dataset(path)
    with pytest.raises(UserError, match="say none with --group-column"):
        read_dataset(path, None, Choices(id_column="none"))
    dataset = read_dataset(path, None, Choices(id_column="none", group_column="None"))
    assert_clean(dataset)
    assert dataset.others.columns.tolist() == ["Brand ID", "group"]


@pytest.mark.parametrize("chosen", [None, "id", "video_id"])
def test_ids_under_two_names_join(tmp_path, chosen):
    scores = pd.DataFrame({"video_id": CLEAN["id"].astype(float), "score": CLEAN["score"]})
    paths = write(tmp_path, "a.csv", CLEAN[["id", "caption"]]), write(tmp_path, "b.csv", scores)
    assert_clean(read_dataset(*paths, Choices(id_column=chosen)))


RECORDS = CLEAN.to_dict("records")
SHAPES = {
    "keyed.json": json.dumps(
        {r["id"]: {"text_descriptions": [r["caption"]], "score": r["score"]} for r in RECORDS}
    ),
    "nested.json": json.dumps(
        [r | {"caption": [{"text": r["caption"], "by": 3}]} for r in RECORDS]
    ),
    "wrapped.json": json.dumps({"version": 2, "videos": RECORDS}),
    "lists.json": json.dumps(CLEAN.to_dict("list")),
    "tabs.txt": CLEAN[["caption", "score"]].to_csv(sep="\t", index=False, header=False),
    "ids.txt": CLEAN.to_csv(sep="\t", index=False, header=False),
    "commas.txt": CLEAN.to_csv(index=False, header=False),
    "split.json": CLEAN.to_json(orient="split"),
    "spaces.txt": "".join(f"{r['id']}.jpg {r['caption']} {r['score']}\n" for r in RECORDS),
    "survey.csv": CLEAN.to_csv(index=False).replace(
        "\n", '\nResponse,What do you see?,Rating\n"{""ImportId"":""a""}",b,c\n', 1
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_other_shapes_of_one_table(tmp_path, name):
    assert_clean(read_dataset(write(tmp_path, name, SHAPES[name])))
    assert captions_in(tmp_path / name) == CLEAN["caption"].tolist()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "picture,recall\n" + "a.png,0.5\nb.jpg,0.2\n",
            "no column looks like the captions",
        ),
        ("a.txt", "1 0.81\n2 0.64\n", "no column looks like the captions"),
        ("a.csv", "id,caption\n1,\n2,\n", "every cell of 'caption' is empty"),
        ("a.json", "[" * 100_000, "not a valid .json"),
        ("a.json", '[{"caption": {"en": "a", "de": "b"}}]', "is nested"),
        ("a.csv", "Ad copy\n" + "\n".join(SENTENCES), "--header or --no-header"),
        ("a.csv", "What is seen here?\n" + "\n".join(SENTENCES), "--header or --no-header"),
        (
            "a.csv",
            "Title,What happens\nPromo one,A pelican drops a shell.\n",
            "Title, What happens",
        ),
        ("a.csv", "id,text\nResponse,Open-ended\n1,A dog\n2,A cat\n", "both read like a header"),
    ],
)
def test_doubt_is_a_question(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read_caption_file(write(tmp_path, name, content))


def test_the_answers_work(tmp_path):
    path = write(tmp_path, "a.csv", "\n".join(["Ad copy", *SENTENCES]))
    assert captions_in(path, header=True) == captions_in(path, text_column="ad copy") == SENTENCES
    assert captions_in(path, header=False) == ["Ad copy", *SENTENCES]
    path = write(tmp_path, "a.tsv", "".join(f"{text}\tseen\n" for text in SENTENCES))
    assert captions_in(path, text_column="1") == SENTENCES


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["A kite dips, then soars", "A bell rings, then cracks"],
        ["A dog runs", "Write, title, publish", "A man sings"],
        ['"Go" says a man', '"Wait, reads a card', "A dog runs off", 'A 7" disc'],
        ["Route 66", "Apollo 13"],
        ["A phone shows iOS 17.2", "A price tag reads 4.99"],
    ],
)
def test_prose_is_one_caption_a_line(tmp_path, name, lines):
    assert captions_in(write(tmp_path, name, "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "A naïve piñata at the café"),
        ("cp1252", "It’s 5 € – really"),
        ("cp1252", "Große Mädchen überqueren die Straße"),
        ("mac-roman", "A woman’s cat — “asleep” at the café"),
        ("cp1254", "Yaşlı adam sokakta dondurma satıyor ve gülüyor"),
        ("cp1251", "Собака бежит по пляжу за мячом"),
        ("shift-jis", "猫が窓のそばで寝ています"),
    ],
)
def test_legacy_encodings_are_read_and_shown(tmp_path, encoding, text):
    path = write(tmp_path, "a.csv", f"id,caption\n1,{text}\n", encoding)
    if encoding in ("cp1252", "mac-roman"):
        write(tmp_path, "a.csv", CLEAN.assign(caption=[*CLEAN["caption"][1:], text]), encoding)
    read = read_caption_file(path)
    assert read.captions[-1] == [text]
    assert text in " ".join(read.notes)
    assert captions_in(path, encoding=encoding)[-1] == text
    with pytest.raises(UserError, match="cannot be read as klingon"):
        captions_in(path, encoding="klingon")


def test_an_unsure_code_page_is_a_question(tmp_path):
    path = write(tmp_path, "a.csv", "id,caption\n" + "1,A man’s dog – running\n" * 2, "mac-roman")
    with pytest.raises(UserError, match="--encoding"):
        captions_in(path)
    assert captions_in(path, encoding="mac-roman")[0] == "A man’s dog – running"


def test_merged_cells_and_missing_groups(tmp_path):
    groups = [f"g{row // 4}" for row in range(44)] + ["NA", "-", "n/a", ""]
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        CLEAN.assign(group=groups).to_excel(book, index=False)
        for top in range(2, 46, 4):
            book.sheets["Sheet1"].merge_cells(f"D{top}:D{top + 3}")
    assert read_dataset(path).videos["group"].tolist() == groups[:44] + [""] * 4


@pytest.mark.parametrize(
    ("cells", "answers", "first"),
    [
        (["low", "high", "medium"], {"score_labels": "low,medium,high"}, [0, 2, 1]),
        ([True, False, True], {}, [1, 0, 1]),
        (["6/10", "10/10", "5/10"], {}, [6, 10, 5]),
    ],
)
def test_the_only_numbers_are_not_taken_for_scores(tmp_path, cells, answers, first):
    frame = CLEAN[["caption"]].assign(Duration=[15, 30] * 24, Recall=cells * 16)
    path = write(tmp_path, "a.csv", frame)
    with pytest.raises(UserError, match="holds the scores: Duration, Recall"):
        read_dataset(path)
    dataset = read_dataset(path, None, Choices(score_column="Recall", **answers))
    assert dataset.scores("score")[:3].tolist() == first


def test_no_row_becomes_the_header_for_what_it_says(tmp_path):
    tagged = zip([*SENTENCES, "A bird"], ["calm", "calm", "action", "title"], strict=True)
    path = write(tmp_path, "a.csv", "\n".join(map(",".join, tagged)))
    assert captions_in(path, text_column="1") == [*SENTENCES, "A bird"]
    assert captions_in(write(tmp_path, "b.csv", "word\napple\nword")) == ["apple", "word"]


def test_a_line_that_all_items_share_does_not_make_them_one(tmp_path):
    lists = [str([caption, "Something happens outside"]) for caption in CLEAN["caption"]]
    dataset = read_dataset(write(tmp_path, "a.csv", CLEAN.assign(caption=lists)))
    assert dataset.captions[0] == [CLEAN["caption"][0], "Something happens outside"]


def test_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for name, frame in {"Ads": CLEAN[["id", "caption"]], "Recall": CLEAN, "Old": CLEAN}.items():
            frame.to_excel(book, sheet_name=name, index=False)
        book.sheets["Old"].sheet_state = "hidden"
    with pytest.raises(UserError, match=r"sheets: Ads, Recall\. Choose one with --sheet"):
        read_dataset(path)
    assert_clean(read_dataset(path, None, Choices(sheet="recall")))
    assert_clean(read_dataset(path, None, Choices(sheet="1", scores_sheet="2")))


def test_small_files_that_unpack_past_the_limit(tmp_path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(500_000, np.int32), ["word " * 900])
    pq.write_table(pa.table({"caption": texts}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(UserError, match="the limit is 500 MB"):
        read_caption_file(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD100000"].number_format = "A near cell", "0.0"
    book.save(tmp_path / "a.xlsx")
    assert captions_in(tmp_path / "a.xlsx") == ["A near cell"]
    book.active["XFD100000"] = "far"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="over 100,000 rows and 16,384 columns"):
        read_caption_file(tmp_path / "a.xlsx")


def test_videomem_folder(tmp_path):
    files = "video" + CLEAN["id"] + ".webm"
    titles = files + "\t" + CLEAN["caption"].str.replace(" ", "-")
    write(tmp_path, "dev-set_video-captions.txt", "\n".join(titles))
    write(tmp_path, "._dev-set_video-captions.txt", "\0\5\26\7")
    scores = {
        "video": files,
        "short-term_memorability": CLEAN["score"],
        "nb_short-term_annotations": 33,
        "long-term_memorability": CLEAN["score"] / 2,
        "nb_long-term_annotations": 12,
    }
    write(tmp_path, "dev-set_ground-truth.csv", pd.DataFrame(scores)[::-1])
    dataset = read_dataset(tmp_path)
    assert (list(dataset.ranges), dataset.ids) == (["short", "long"], files.tolist())
    assert dataset.scores("short").tolist() == CLEAN["score"].tolist()
    assert set(dataset.scores("annotations_long")) == {12}


def test_mediaeval_media_and_features(tmp_path):
    synthetic.write_mediaeval(tmp_path)
    for split, item in {"training_set": 17, "dev_set": 130, "test_set": 170}.items():
        for folder in ("Videos", "Features/C3D"):
            (tmp_path / split / folder).mkdir(parents=True)
        write(tmp_path / split, f"Videos/{item:05}.mp4", "")
        write(tmp_path / split, f"Features/C3D/{item:05}.mp4.csv", f"{item},1\n")
        write(tmp_path / split, f"Features/C3D/._{item:05}.mp4.csv", "\0\5")
    dataset = read_dataset(tmp_path)
    features = read_features(tmp_path / "training_set/Features/C3D", dataset)
    assert features.for_videos(["17", "130", "170"])[:, 0].tolist() == [17, 130, 170]
    assert local_video(dataset.media_folder, "130", "") == tmp_path / "dev_set/Videos/00130.mp4"


HUMAN = CLEAN.set_index("id")["score"]
GUESS = np.linspace(0.5, 0.9, 48).round(3)


@pytest.mark.parametrize(
    ("cells", "header", "is_clear"),
    [
        ({"score": CLEAN["score"], "y_pred": GUESS}, True, False),
        ({"truth": CLEAN["score"], "guess": GUESS}, True, False),
        ({"fold": np.arange(48) % 6, "guess": GUESS}, False, False),
        ({"truth": CLEAN["score"], "guess": GUESS}, False, False),
        ({"fold": np.arange(48) % 6, "guess": GUESS}, True, True),
        ({"truth": CLEAN["score"], "prediction": GUESS}, True, True),
        ({"score": GUESS, "confidence": 0.8}, False, True),
    ],
)
def test_which_number_is_the_prediction(tmp_path, cells, header, is_clear):
    frame = pd.DataFrame({"id": CLEAN["id"].astype(float)} | cells)
    path = write(tmp_path, "p.csv", frame.to_csv(index=False, header=header))
    if not is_clear:
        with pytest.raises(UserError, match="--score-column"):
            read_predictions(path, HUMAN)
    read = read_predictions(path, HUMAN, 0, Choices(score_column=None if is_clear else "3"))
    assert read.by_id == dict(zip(CLEAN["id"], GUESS, strict=True))
    assert "predictions from" in read.notes[0]


def test_odd_ids_round_trip(tmp_path, cache):
    ids = ["-dQw4_9", "=1+1", "@x", *CLEAN["id"][3:]]
    quick_build(cache, "d", write(tmp_path, "d.csv", CLEAN.assign(id=ids)))
    folds = pd.read_csv(io.StringIO(memlens(cache, "export", "--folds").out), dtype=str)
    assert folds["video_id"][:3].tolist() == ["-dQw4_9", "'=1+1", "'@x"]
    path = write(tmp_path, "p.csv", folds.assign(score=GUESS))
    assert memlens(cache, "import-run", path, "--dataset", "d", "--run", "p").code == 0
    assert cache.open("d").run("p").predictions.tolist() == GUESS.tolist()
    assert memlens(cache, "export", "--split", "train").out.startswith("-dQw4_9,")
    path = write(tmp_path, "s.csv", pd.DataFrame({"Clip": ids[:1], "caption": "-fog"}))
    assert "\n-dQw4_9,'-fog," in memlens(cache, "score", "--file", path, "--format", "csv").out


ROWS = pd.DataFrame(
    {
        "Ad": ["007", "b", "c"],
        "caption_1": ["A clown jumps", "", "Fog"],
        "caption_2": ["A clown waits", "", ""],
        "score": ["-0.5", "", "1"],
    }
)


def test_one_row_out_for_each_row_in(tmp_path, demo_cache):
    command = ["score", "--file", write(tmp_path, "a.csv", ROWS), "--format"]
    rows = list(csv.reader(io.StringIO(memlens(demo_cache, *command, "csv").out)))
    assert rows[0][:6] == ["Ad", "caption_1", "caption_2", "input_score", "text", "score"]
    assert [row[:4] for row in rows[1:]] == ROWS.to_numpy().tolist()
    assert [bool(row[5]) for row in rows[1:]] == [True, False, True]
    result = memlens(demo_cache, *command, "json")
    assert [one["input"] for one in result.json] == ROWS.to_dict("records")
    assert result.json[0]["text"] == "A clown jumps\nA clown waits"
    assert "from 'caption_1, caption_2'" in result.err


def test_a_dataframe_is_scored_by_its_captions(demo_cache):
    model = api.load(cache=demo_cache.root)
    frame = pd.DataFrame({"caption": ["A clown", None, "Fog"], "cost": [1, 2, 3]}, index=[5, 5, 9])
    table = model.score(frame)
    pd.testing.assert_frame_equal(table[["caption", "cost"]], frame)
    expected = model.score(["A clown", "", "Fog"])["score"]
    np.testing.assert_array_equal(table["score"], expected)
    with pytest.raises(api.UserError, match="no column looks like the captions"):
        model.score(frame[["cost"]].assign(more=1))
    with pytest.raises(api.UserError, match="not a table"):
        model.explain(frame)
