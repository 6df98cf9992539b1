"""Random sequences of builds and imports lose nothing unasked, through either front end.

MEMLENS_SEQUENCES=100 runs more of them.
"""

import os
import random

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.planning.requests import BuildRequest
from core.store.cache import Cache
from core.store.run_records import RunKind
from tests import synthetic
from tests.conftest import memlens

pytestmark = pytest.mark.slow

SEQUENCES, STEPS = int(os.environ.get("MEMLENS_SEQUENCES", "3")), 14
FLAGS = {option.name: option.flag for option in BuildRequest.named_options()}
# The column `truth` says which item a row really is, whatever happens to its id and caption.
POOL = synthetic.table(70).assign(truth=[f"t{number}" for number in range(70)])
POOL["late"] = POOL["score"] ** 2
DEV, TEST, TRAINABLE = POOL[:8], POOL[8:14].drop(columns=["score", "late"]), POOL[14:]


def holdings(cache):
    """Everything that a build must not take away, by the items' true names."""
    built = cache.open("d")
    items, dataset = built.items, built.items.dataset
    truths = dataset.others["truth"].tolist()
    held = {("item", truth): None for truth in truths} | {
        ("target", t): None for t in built.targets
    }
    for name in items.feature_sets:
        vectors = zip(truths, items.features(name).for_videos(dataset.ids), strict=True)
        held |= {(name, truth): row.tolist() for truth, row in vectors if np.isfinite(row).all()}
    for run in built.runs:
        predictions = pd.Series(run.predictions, truths).dropna()
        if run.kind is RunKind.IMPORTED:
            held |= {(run.name, run.target, truth): one for truth, one in predictions.items()}
        submitted = predictions.index.intersection(TEST["truth"])
        held |= {("submission", run.name, run.target, truth): None for truth in submitted}
        held["run", run.name, run.target] = None
    return held


def folds_and_units(cache):
    """Of the training items, by their true names."""
    dataset = cache.open("d").items.dataset
    videos = dataset.videos.set_axis(dataset.others["truth"])
    return videos.loc[videos["split"] == "train", ["fold", "unit"]]


def assert_reflects(cache, file):
    table = pd.read_csv(file, dtype={"id": str}, float_precision="round_trip")
    videos = api.dataset("d", cache=cache.root).videos.query("split == 'train'")
    stored = videos.assign(caption=videos["captions"].str[0])[["id", "caption", "score", "truth"]]
    assert stored.to_numpy().tolist() == table[stored.columns].to_numpy().tolist()


class Sequence:
    """One user's files, and two caches that get the same steps."""

    def __init__(self, folder, seed):
        self.folder, self.rng = folder, random.Random(seed)
        self.by_command, self.by_python = Cache(folder / "command"), Cache(folder / "python")
        self.table = TRAINABLE[:40]

    def save(self, frame, name):
        frame.to_csv(self.folder / name, index=False)
        return self.folder / name

    def build(self, data=None, **options):
        line = [data] if data else []
        for name, value in options.items():
            if isinstance(value, dict):
                line += [f"{FLAGS[name]}={kind}={path}" for kind, path in value.items()]
            elif isinstance(value, list):
                line += [part for one in value for part in (FLAGS[name], one)]
            elif value is not False:
                line += [FLAGS[name]] if value is True else [FLAGS[name], value]
        result = memlens(self.by_command, "build", *line, "--name", "d")
        return self.same_outcome(
            result, lambda: api.build(data, "d", cache=self.by_python.root, **options)
        )

    def same_outcome(self, result, in_python):
        if result.code:
            with pytest.raises(api.UserError) as refusal:
                in_python()
            assert result.err.endswith(f"Error: {refusal.value}\n")
        else:
            in_python()
        return not result.code

    def edited_table(self):
        table, rng = self.table.copy(), self.rng
        few = rng.sample(list(table.index), 5)
        match rng.choice("same sort add drop correct recaption renumber rescore".split()):
            case "sort":
                table = table.sample(frac=1, random_state=rng.randrange(99))
            case "add":
                absent = TRAINABLE.drop(table.index)[:4]
                table = pd.concat([table, absent.assign(id=absent["truth"])])
            case "drop" if len(table) > 36:
                table = table.drop(few)
            case "correct":
                table.loc[few, "score"] += 0.01
            case "recaption":
                table.loc[few, "caption"] = [f"Take {row} of reel {rng.random()}" for row in few]
            case "renumber":
                table["id"] = [f"n{number}" for number in rng.sample(range(60), len(table))]
            case "rescore":
                table["score"] = table["score"].to_numpy()[::-1]
        return table

    def rebuild(self, replace):
        table, options = self.edited_table(), {"runs": "bow-ridge", "replace": replace}
        extras = {
            "dev": lambda: self.save(DEV, "dev.csv"),
            "test": lambda: self.save(TEST, "test.csv"),
            "score_column": lambda: self.rng.choice([["score"], ["score", "late"]]),
            "forget": lambda: "dev",
        }
        options |= {name: value() for name, value in extras.items() if self.rng.random() < 0.2}
        if went_ahead := self.build(self.save(table, "d.csv"), **options):
            self.table = table
        else:  # Any later build would read the refused file again.
            self.save(self.table, "d.csv")
        return went_ahead

    def edit_and_build_by_name(self, replace):
        has_file = (self.folder / "d.csv").exists()
        table = self.edited_table() if has_file else self.table
        if has_file:
            self.save(table, "d.csv")
        if went_ahead := self.build(runs="bow-ridge", replace=replace):
            self.table = table
        elif has_file:
            self.save(self.table, "d.csv")
        return went_ahead

    def add_run(self, replace):
        choices = [
            {"runs": "tfidf-ridge", "fit_on": "train+dev"},
            {"runs": "tfidf-ridge"},
            {"runs": "covariates", "covariates": "length"},
            {"blend": "bow-ridge,tfidf-ridge"},
            {"blend": "bow-ridge,mine", "fit_on": "train+dev"},
        ]
        return self.build(**self.rng.choice(choices), replace=replace)

    def add_features(self, replace):
        videos = api.dataset("d", cache=self.by_python.root).videos
        numbers = videos["truth"].str[1:].astype(int)
        scale = self.rng.choice([1, 1, 1, 2])
        vectors = videos[["id"]].assign(x=scale * (numbers + 1), y=scale * (numbers % 7))
        path = self.save(vectors[self.rng.choice([0, 4]) :], "v.csv")
        return self.build(features={"v": path}, runs="v-ridge", replace=replace)

    def add_import(self, replace):
        data = api.dataset("d", "score", self.by_python.root)
        by_id = data.videos.set_index("id")["truth"].str[1:].astype(int)
        scores = (by_id / self.rng.choice([100, 100, 200])).rename("score")
        line = [self.save(scores.reset_index(), "mine.csv"), "--dataset", "d", "--run", "mine"]
        line += ["--out-of-fold", "--target", "score"] + ["--replace"] * replace
        result = memlens(self.by_command, "import-run", *line)
        return self.same_outcome(
            result, lambda: data.add_run("mine", scores, out_of_fold=True, replace=replace)
        )

    def lose_files(self, replace):
        for file in self.folder.glob("*.csv"):
            file.unlink()
        return True


def assert_same_caches(first, second):
    one, other = first.open("d"), second.open("d")
    assert one.recipe == other.recipe
    assert one.manifest.slots.keys() == other.manifest.slots.keys()
    # An import records where it came from, and a blend's key depends on its members'.
    named_by_source = {"mine", "blend"}
    for slot, key in one.manifest.slots.items():
        assert key == other.manifest.slots[slot] or named_by_source & set(slot.split("/"))
    for run, twin in zip(one.runs, other.runs, strict=True):
        np.testing.assert_array_equal(run.predictions, twin.predictions)


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_nothing_is_lost_unasked(tmp_path, seed):
    user = Sequence(tmp_path, seed)
    cache = user.by_command
    test = user.save(TEST, "test.csv")
    assert user.build(user.save(user.table, "d.csv"), test=test, runs="bow-ridge")
    steps = [user.rebuild, user.add_run, user.add_features, user.add_import, user.lose_files]
    steps.append(user.edit_and_build_by_name)
    for step in user.rng.choices(steps, [4, 2, 2, 2, 1, 3], k=STEPS):
        replace = user.rng.random() < 0.25
        manifest, before = cache.open("d").manifest, holdings(cache)
        earlier = folds_and_units(cache)
        went_ahead = step(replace)
        if went_ahead and (file := tmp_path / "d.csv").exists():
            assert_reflects(cache, file)
        # Only an item whose unit now holds items of two folds may move.
        both = earlier.join(folds_and_units(cache), how="inner", rsuffix="_now")
        has_merged = both.groupby("unit_now")["fold"].transform("nunique") > 1
        assert ((both["fold"] == both["fold_now"]) | has_merged).all()
        assert_same_caches(user.by_command, user.by_python)
        after = holdings(cache)
        if not went_ahead:
            assert cache.open("d").manifest == manifest
        if not replace:
            assert {key: after.get(key, "lost") for key in before} == before
        # Whatever was replaced, no vector or prediction is ever with the wrong item.
        for key, value in after.items():
            if key[0] == "v":
                assert value[0] / (int(key[1][1:]) + 1) in (1, 2)
            if key[0] == "mine":
                assert value in (int(key[2][1:]) / 100, int(key[2][1:]) / 200)
