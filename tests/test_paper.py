"""The check of the paper: verdicts on simulated runs, what ships, and a cache's own runs."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.data.dataset import FOLDS, VideoDataset, assemble_videos
from core.evaluation.findings import COLUMNS
from core.evaluation.metrics import evaluate
from core.evaluation.variance import profile_errors, split_variance
from core.evaluation.verdicts import Estimate, Rule, Verdict
from core.explain.score_format import PERCENT
from core.explain.wording import errors_sentence
from core.paper.claims import ClaimCheck, checks
from core.paper.measures import RunDifferences, TopWord
from core.paper.needs import Study, with_members
from core.paper.review import measure, review
from core.store.run_records import RunKind, RunRecord
from precompute.paper import build_missing
from tests.conftest import ROOT, memlens, quick_build

HOLDS, FAILS, UNDECIDED = Verdict.HOLDS, Verdict.DOES_NOT_HOLD, Verdict.CANNOT_TELL
STRONG, WEAK = 0.85, 0.05


@dataclass(frozen=True, kw_only=True)
class SimulatedRun(RunRecord):
    predictions: np.ndarray
    replicates: dict
    terms: pd.DataFrame


def true_correlation(check, need, truth):
    """That of one run, in a world where the claim is true, false or on the edge."""
    rule, method = check.claim.rule, check.measures[0]
    if truth is UNDECIDED:
        return {Rule.WEAK: 0.31, Rule.REACHES: 0.67}.get(rule, 0.5)
    should_lead = not isinstance(method, RunDifferences) or need in dict(method.pairs)
    is_high_if_true = should_lead == (rule in (Rule.GAIN, Rule.REACHES))
    return STRONG if is_high_if_true == (truth is HOLDS) else WEAK


def simulated_terms(truth, rng):
    true = np.array([{HOLDS: 2, FAILS: 0.2, UNDECIDED: 1}[truth], 1, 0.5])
    weights = {f"weight_{fold}": true + rng.normal(0, 0.05, 3) for fold in range(FOLDS)}
    return pd.DataFrame({"term": ["woman", "dog", "car"], "videos": 50, "weight": true} | weights)


def simulated_copies(check, truth, seed):
    rng, size = np.random.default_rng(seed), 90 if truth is UNDECIDED else 600
    copies = {}
    for study in Study:
        scores = {target: rng.normal(size=size) for target in ("short", "long")}
        rows = {"id": np.arange(size), "split": "train", "unit": np.arange(size)}
        videos = assemble_videos(rows | scores | {"fold": np.arange(size) % FOLDS})
        dataset, runs = VideoDataset(videos, dict.fromkeys(scores, (-9, 9))), []
        for need in [one for one in with_members(check.needs) if one.study is study]:
            r = true_correlation(check, need, truth)
            predicted = r * scores[need.target] + np.sqrt(1 - r**2) * rng.normal(size=size)
            table, held_out = (
                pd.DataFrame({"score": predicted}),
                study in (need.trained_on or Study),
            )
            result = evaluate(
                dataset, need.target, table, on_scale=False, cross_validated=held_out, draws=100
            )
            run = SimulatedRun(
                name=need.name or need.base,
                base=need.base,
                target=need.target,
                kind=RunKind.PREDICTIONS,
                summary="",
                method=0,
                models=[member.base for member in need.members],
                trained_on=list(need.trained_on),
                final_fit=need.fit_on or "train",
                metrics=result.metrics,
                replicates=result.replicates,
                predictions=predicted,
                terms=simulated_terms(truth, rng),
            )
            runs.append(run)
        items = SimpleNamespace(
            dataset=dataset, feature_records={"visual": SimpleNamespace(label="c3d")}
        )
        copies[study] = SimpleNamespace(
            name=str(study),
            record=SimpleNamespace(noise_ceilings={}, splits={"train": size}),
            runs_for=lambda target, runs=runs: [run for run in runs if run.target == target],
            require_items=lambda items=items: items,
        )
    return copies


@pytest.mark.parametrize("truth", list(Verdict))
def test_each_verdict_follows_the_truth_of_simulated_runs(truth):
    verdicts = {}
    for check in checks():
        for number, method in enumerate(check.measures):
            alone = ClaimCheck(check.claim, check.dataset, (method,), check.paper)
            finding = measure(alone, simulated_copies(alone, truth, seed=3))
            verdicts[check.key, number] = finding.verdict
            assert any("c3d" in text for text in finding.stand_ins) == any(
                "visual" in need.features for need in with_members(method.needs)
            )
            assert isinstance(method, TopWord) == ("woman" in finding.ours.label)
    assert {key: verdict for key, verdict in verdicts.items() if verdict is not truth} == {}


ENDS = st.lists(st.floats(-1, 1), min_size=4, max_size=4).map(sorted)


@given(st.sampled_from(list(Rule)), ENDS)
def test_a_wider_interval_never_gives_the_opposite_verdict_on_a_real_gap(rule, ends):
    lowest, low, high, highest = ends
    narrow = rule.decide(Estimate("", low, low, high), 0.5)
    wide = rule.decide(Estimate("", low, lowest, highest), 0.5)
    assert wide in (narrow, UNDECIDED) or high - low < 0.01


def test_one_rival_that_wins_is_enough():
    leads = [Estimate("a", 0.2, 0.1, 0.3), Estimate("b", -0.2, -0.3, -0.1), Estimate("c", 0, -1, 1)]
    assert Rule.GAIN.least_favourable(leads).label == "b"
    assert Rule.GAIN.least_favourable(leads[::2]).label == "c"


def test_the_variance_is_split_as_it_was_made():
    rng, size = np.random.default_rng(0), 6000
    first, second, unseen, noise = rng.normal(size=(4, size)) * np.sqrt(
        [[0.4], [0.1], [0.3], [0.2]]
    )
    runs = {"first": 3 * first + 1, "both": first + second, "idle": rng.normal(size=size)}
    rows = np.arange(size)
    shares = split_variance(
        first + second + unseen + noise, np.full(size, 0.2), runs, rows, rows % 6
    )
    assert sum(share.value for share in shares) == pytest.approx(1)
    drawn = np.array([noise.var(), first.var(), second.var(), 0, unseen.var()])
    for share, true in zip(shares, drawn / drawn.sum(), strict=True):
        assert share.low <= true <= share.high < share.low + 0.08


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        (-1, "on forgotten videos: it overrated"),
        (1, "remembered videos: it underrated"),
        (0, "both"),
    ],
)
def test_the_largest_errors_are_placed(tail, expected):
    rng = np.random.default_rng(1)
    predicted, errors = rng.normal(size=(2, 2000))
    human = predicted + errors + tail * rng.exponential(2, 2000) - 2 * tail
    assert expected in errors_sentence(
        "It", profile_errors(human, predicted, np.arange(2000)), PERCENT
    )


def test_an_empty_cache_has_every_finding(cache, tmp_path):
    rows = memlens(cache, "findings", "--format", "json", "--out", tmp_path / "paper.html").json
    assert [list(row)[: len(COLUMNS)] for row in rows] == [COLUMNS] * len(checks())
    assert [row["paper"] for row in rows if row["paper"]] == [0.658, 0.073]
    measured = [row for row in rows if row["ours"] is not None]
    assert len(measured) == len(rows) - 1
    assert all(row["ci_low"] < row["ours"] < row["ci_high"] for row in measured)
    assert {row["source"] for row in measured} == {"the starter"}
    assert api.findings(cache.root)["verdict"].tolist() == [row["verdict"] for row in rows]
    assert "fails most on forgotten videos" in (tmp_path / "paper.html").read_text("utf-8")
    results = (ROOT / "docs" / "results.md").read_text("utf-8")
    for row in rows:
        assert f"| {row['finding']} | {row['dataset']} | **{row['verdict']}** |" in results


def test_other_data_is_not_taken_for_the_papers(demo_cache):
    assert {one.source for one in review(demo_cache).findings} == {"the starter", ""}


def test_a_copy_of_trecvid_gives_the_figures_that_ship(cache, shared_data):
    before = {check.key: one for check, one in zip(checks(), review(cache).findings, strict=True)}
    quick_build(cache, "vines", shared_data / "TRECVid Data", target="short")
    wanted = {check.key: check for check in checks()}["woman/TRECVid with dev"]
    build_missing(cache, wanted.needs, lambda *_: None)
    after = dict(zip(before, review(cache).findings, strict=True))
    own = {key for key, finding in after.items() if finding.source == "vines"}
    assert own == {"woman/TRECVid", wanted.key}
    for key in own:
        assert after[key].ours[1:4] == pytest.approx(before[key].ours[1:4], abs=0.01)
    assert cache.open("vines").run("explainable").final_fit == "train"
