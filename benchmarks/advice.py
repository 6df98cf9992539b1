"""Measures how reliable the advice and the wording warnings are, for docs/results.md."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

from benchmarks import contextual, scenes
from benchmarks.measuring import seconds, write_table
from core.evaluation.attribute_effects import attribute_effects
from core.explain.attributes import attributes, find_attributes
from core.queries.loading import load_explainer
from core.store.built import BuiltDataset
from core.store.cache import STARTER, Cache

SHUFFLES = 200


def main(cache: Path) -> None:
    """Rewrites the tables of attributes, advice, senses and scenes in docs/results.md."""
    store = Cache.locate(cache)
    built, starter = store.open("memento10k"), store.open(STARTER)
    train, dev = (starter.attributes("short", s).set_index("attribute") for s in ("train", "dev"))
    stable = train[train["stable"]].join(dev["difference"].rename("dev"))
    rows = [
        [
            attributes()[str(name)].label,
            f"{one['videos']:,}",
            f"{one['difference']:+.3f} ({one['ci_low']:+.3f} to {one['ci_high']:+.3f})",
            "too few videos" if np.isnan(one["dev"]) else f"{one['dev']:+.4f}",
            f"{one['raw_difference']:+.3f}",
        ]
        for name, one in stable.iterrows()
    ]
    header = ["Stable attribute", "Videos", "Train", "Dev", "Train, raw"]
    write_table("results.md", "attributes", header, rows)
    agreeing = int((stable["difference"] * stable["dev"] > 0).sum())
    signs = ["Signs that agree on dev", f"{agreeing} of {stable['dev'].count()}"]
    write_table("results.md", "advice", ["", "Measured"], [signs, *_checks(built, starter)])
    dataset = built.require_items().dataset
    captions = [dataset.captions[row][0] for row in np.flatnonzero(dataset.in_split("dev"))]
    write_table("results.md", "senses", contextual.HEADER, contextual.rows(starter, captions))
    write_table("results.md", "scenes", scenes.HEADER, scenes.rows(store))


def _checks(built: BuiltDataset, starter: BuiltDataset) -> Iterator[list[str]]:
    """Yields the table rows that check the advice, the same-scene check and the wording gap."""
    dataset, rng = built.require_items().dataset, np.random.default_rng(0)
    train, names = dataset.in_split("train"), list(attributes())
    scores, units = dataset.scores("short")[train], dataset.units[train]
    present = built.require_items().attributes_present[train]
    shuffled = (
        attribute_effects(names, present, rng.permutation(scores), units) for _ in range(SHUFFLES)
    )
    clean = sum(not table["stable"].any() for table in shuffled)
    yield ["Shuffles of the scores with no stable attribute", f"{clean} of {SHUFFLES}"]
    took = seconds(lambda: find_attributes(dataset.captions))
    took += (
        2 * len(built.targets) * seconds(lambda: attribute_effects(names, present, scores, units))
    )
    yield ["Time to find the attributes in raw captions, and test them", f"{took:.1f} s"]

    videos = [dataset.captions[row] for row in np.flatnonzero(dataset.in_split("dev"))]
    model = load_explainer(starter, starter.model())
    explained = list(model.explain_all([video[0] for video in videos]))
    yield ["Dev captions with advice", _share([bool(one.advice) for one in explained])]
    others = find_attributes([video[1:] for video in videos])
    yield [
        "Advice whose attribute another caption of the video has too",
        _share(
            [
                others[video, names.index(piece.attribute)]
                for video, one in enumerate(explained)
                for piece in one.advice
            ]
        ),
    ]
    yield ["Dev captions with any warning", _share([bool(one.flags) for one in explained])]

    check = starter.scene_check
    assert check
    similarity = check.vectors([v[0] for v in videos]) @ check.vectors([v[1] for v in videos]).T
    alike, is_same = similarity > check.threshold, np.eye(len(videos), dtype=bool)
    yield ["Pairs of dev captions that read like one scene: of one video", _share(alike[is_same])]
    yield ["of two videos", _share(alike[~is_same])]
    gaps = [model.is_within_wording(*model.explain_all(video[:2])) for video in videos]
    yield [
        f"Dev pairs of one video within the wording gap, {model.origin.guidance.wording_gap:.3f}",
        _share(gaps),
    ]


def _share(passed: object) -> str:
    return f"{np.mean(np.asarray(passed)):.1%}"


if __name__ == "__main__":
    typer.run(main)
