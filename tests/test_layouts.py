"""The published layouts, feature files and local video."""

import json
import struct

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from core.data.clips import local_video
from core.data.dataset import VideoDataset, assemble_videos
from core.data.features import read_features
from core.data.folds import folds_in_order
from core.data.sources import read_dataset
from core.errors import UserError
from tests import synthetic
from tests.conftest import memlens

VIDEOS = synthetic.videos()
IDS, VECTORS = ["8", "26", "33"], np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize("wide", [False, True])
def test_mediaeval_is_joined_by_id(tmp_path, wide):
    dataset = read_dataset(synthetic.write_mediaeval(tmp_path, wide=wide))
    assert (
        dict(zip(dataset.ids, dataset.captions, strict=True))
        == VIDEOS.set_index("id")["captions"].to_dict()
    )
    assert dataset.scores("short")[:150].tolist() == VIDEOS["score"][:150].tolist()
    assert dataset.videos["split"].value_counts().to_dict() == {"train": 120, "dev": 30, "test": 30}
    assert dataset.videos["url"][0] == "https://clips.invalid/1.mp4"


@pytest.mark.parametrize("count", [31, 588, 7000])
def test_folds_are_those_of_the_papers_kfold(count):
    folds = folds_in_order(count)
    for fold, (_, held_out) in enumerate(KFold(6, shuffle=True, random_state=42).split(folds)):
        assert np.flatnonzero(folds == fold).tolist() == held_out.tolist()


def test_memento_release_works_end_to_end(tmp_path, cache):
    for split, part in {
        "train": VIDEOS[:120],
        "val": VIDEOS[120:150],
        "test": VIDEOS[150:],
    }.items():
        records = [
            {
                "filename": f"clip_{row.id}.mp4",
                "url": "",
                "captions": row.captions,
                "action_labels": ["jumping", "x"],
            }
            | ({} if split == "test" else {"mem_score": row.score})
            for row in part.itertuples()
        ]
        (tmp_path / f"memento_{split}_data.json").write_text(json.dumps(records))
    result = memlens(
        cache, "build", tmp_path, "--name", "own", "--runs", "explainable", "--format", "json"
    )
    assert [(row["target"], row["split"]) for row in result.json] == [
        ("short_norm", "oof"),
        ("short_norm", "dev"),
    ]
    assert "not the authors'" in result.err
    assert memlens(cache, "export").out.startswith("clip_151.mp4,0.")
    assert set(cache.open("own").items.dataset.videos["action"]) == {"jumping"}


def write_picsom(folder):
    (folder / "meta").mkdir()
    (folder / "features").mkdir()
    (folder / "meta/labels.txt").write_text(
        "".join(f"#{n} <{int(i):04d}>\n" for n, i in enumerate(IDS))
    )
    (folder / "features/f.bin").write_bytes(
        struct.pack("<4sf7Q", b"PSBD", 1, 64, 16, 4, 1, 0, 0, 0) + VECTORS.tobytes()
    )
    return folder / "features/f.bin"


def write_frames(folder):
    for item, vector in zip(IDS, VECTORS, strict=True):
        np.save(folder / f"{item}.npy", [vector - 1, vector + 1])
    return folder


FEATURE_FILES = {
    "f.npz": lambda path: np.savez(path, ids=IDS, features=VECTORS),
    "keyed.npz": lambda path: np.savez(path, **dict(zip(IDS, VECTORS, strict=True))),
    "f.csv": lambda path: pd.DataFrame(VECTORS, pd.Index(IDS, name="video_id")).to_csv(path),
    "bare.csv": lambda path: pd.DataFrame(VECTORS, IDS).to_csv(path, header=False),
    "f.parquet": lambda path: pd.DataFrame({"id": IDS, "vector": list(VECTORS)}).to_parquet(path),
    "picsom": lambda path: write_picsom(path.parent),
    "folder": lambda path: write_frames(path.parent),
}


def with_ids(ids):
    return VideoDataset(assemble_videos({"id": ids}), {})


@pytest.mark.parametrize("name", FEATURE_FILES)
def test_feature_formats(tmp_path, name):
    path = FEATURE_FILES[name](tmp_path / name) or tmp_path / name
    videos = ["33", "5", "8"]
    rows = read_features(path, with_ids(videos)).for_videos(videos)
    np.testing.assert_array_equal(rows, [VECTORS[2], [np.nan] * 4, VECTORS[0]])


def test_features_of_other_videos_and_pickles_are_refused(tmp_path):
    np.savez(tmp_path / "f.npz", ids=IDS, features=VECTORS)
    with pytest.raises(UserError, match="None of the 3 ids"):
        read_features(tmp_path / "f.npz", with_ids(["1"]))
    np.savez(tmp_path / "f.npz", ids=np.array(IDS, object), features=VECTORS)
    with pytest.raises(UserError, match="cannot be read as features"):
        read_features(tmp_path / "f.npz", with_ids(IDS))


def test_video_is_served_only_from_its_own_folder(tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "1.mp4").touch()
    (outside := tmp_path / "private.mp4").touch()
    (own / "link.mp4").symlink_to(outside)
    assert local_video(str(own), "1", "") == own / "1.mp4"
    for name in ("../private.mp4", str(outside), "link.mp4"):
        assert local_video(str(own), "../private", name) is None
