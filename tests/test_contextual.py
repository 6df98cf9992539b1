"""`contextual`: the starter's network, and a tiny one that is fitted here."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import memlens as api
from core.models.contextual.network import Network
from core.queries.loading import load_word_explainer
from core.store.cache import STARTER, Cache
from core.text.english import lemmas_of
from core.text.scan import scan
from tests import synthetic, tiny_models
from tests.conftest import ROOT, memlens, quick_build

EXAMPLES = (ROOT / "tools/examples.txt").read_text("utf-8").splitlines()
WORDS = st.sampled_from(
    [*" ".join(EXAMPLES[:20]).split(), "no", "Asian", "Nike", "qwzx", "🎉", "."]
)
CAPTIONS = st.lists(WORDS, min_size=1, max_size=90).map(" ".join)


@pytest.fixture(scope="module")
def starter():
    built = Cache.locate().open(STARTER)
    return load_word_explainer(built, built.run("contextual"))


@settings(max_examples=40)
@given(st.lists(CAPTIONS, min_size=1, max_size=4))
def test_the_sum_is_exact_and_only_content_words_have_a_share(starter, captions):
    one = starter.explain(captions)
    if one.score is not None:
        total = one.baseline + sum(word.contribution for word in one.words)
        assert total == pytest.approx(one.score, abs=1e-9)
    assert not any(word.contribution for word in one.words if not word.known)


def test_a_score_does_not_depend_on_its_batch(starter):
    alone = [starter.model.predict([caption])[0] for caption in EXAMPLES]
    np.testing.assert_allclose(starter.model.predict(EXAMPLES), alone, rtol=0, atol=1e-9)
    np.testing.assert_allclose(
        starter.model.predict(EXAMPLES[::-3]), alone[::-3], rtol=0, atol=1e-9
    )


def test_every_word_of_a_long_text_counts(starter):
    start = " ".join(EXAMPLES[:90])
    one, other = (starter.explain(f"{start} {end}") for end in ("A clown.", "A mountain."))
    assert len(one.words) > 700
    assert all(word.contribution for word in one.words if word.known)
    assert one.score > other.score


@pytest.mark.parametrize("unseen", ["Jewish", "Nike", "qwzx"])
def test_the_network_never_sees_a_word_that_counts_for_nothing(starter, unseen):
    without, one = map(starter.explain, ["A man eats soup", f"A {unseen} man eats soup"])
    assert one.score == without.score


def test_the_network_never_sees_a_negated_word(starter):
    one, other = (starter.explain(f"A man in a room with no {it}") for it in ("snake", "crowd"))
    assert one.score == other.score


def test_a_word_is_read_in_its_sentence(starter):
    room, chocolate = map(
        starter.explain, ["A man eats in a dark room", "A man eats dark chocolate"]
    )
    assert room.words[5].contribution < -0.015 < -0.01 < chocolate.words[3].contribution


def test_an_unusual_use_is_noted_and_a_usual_one_is_not(starter):
    assert "beach" in starter.explain("A baby hugs a beach ball").used_differently
    assert not starter.explain("Clouds drift over an empty beach").used_differently


def test_scoring_imports_no_torch():
    script = "import memlens, sys; memlens.load('starter').explain('A dog'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "onnxruntime" in modules
    assert {"torch", "transformers", "onnx", "huggingface_hub"}.isdisjoint(modules)


def test_scoring_leaves_no_telemetry_behind(tmp_path):
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    environment = os.environ | folders | {"ORT_DISABLE_TELEMETRY": "0"}
    script = "import memlens; memlens.load('starter').explain('A dog')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def fit(tmp_path_factory, word_vectors):
    """Builds `contextual` on a random BERT, which needs larger steps than a pretrained one."""
    from core.neural import student

    folder = tmp_path_factory.mktemp("contextual")
    bert, cache = tiny_models.masked(folder / "bert"), Cache(folder / "cache")

    def build(name, frame):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(student, "LEARNING_RATE", 3e-3)
            patch.setattr(student, "HEAD_LEARNING_RATE", 1e-2)
            patch.setattr(student, "BATCH_PIECES", 400)
            layout = synthetic.write_mediaeval(folder / name, frame)
            options = {"text_model": str(word_vectors), "contextual_model": bert}
            return quick_build(cache, name, layout, ("contextual",), target="short", **options)

    return build


@pytest.fixture(scope="module")
def built(fit):
    return fit("planted", synthetic.videos())


@pytest.mark.slow
def test_planted_words_are_found_and_it_becomes_the_default(built):
    cache = Cache(built.folder.parent.parent)
    assert built.run("contextual").metrics["oof"].spearman > 0.5
    stable = api.load("planted", cache=cache.root).words().query("stable")["term"].tolist()
    assert {"clown", "fog"} <= set(lemmas_of(stable)) <= set(synthetic.EFFECTS)
    said = memlens(cache, "words", "--dataset", "planted").err
    assert "mean contribution to the score of held-out captions" in said


@pytest.mark.slow
def test_each_video_is_explained_by_the_model_that_never_saw_it(built):
    run, dataset = built.run("contextual"), built.items.dataset
    models = {k: load_word_explainer(built, run, k if k >= 0 else None) for k in range(-1, 6)}
    clown = []
    for fold, video, stored in zip(dataset.folds, dataset.captions, run.predictions, strict=True):
        assert models[fold].model.predict([video])[0] == pytest.approx(stored, abs=1e-9)
        words = [word for one in video if fold >= 0 for word in models[fold].explain(one).words]
        clown += [word.contribution for word in words if word.term == "clown"]
    assert run.terms.set_index("term")["weight"]["clown"] == pytest.approx(np.mean(clown))


@pytest.mark.slow
def test_a_folds_own_scores_and_dev_scores_shape_none_of_its_predictions(built, fit):
    frame = synthetic.videos()
    changed = built.items.dataset.folds[: len(frame)] == 0
    frame.loc[changed | (frame.index >= 120), "score"] = np.linspace(0.2, 0.9, changed.sum() + 60)
    before, after = (
        one.run("contextual").entry.table("predictions") for one in (built, fit("changed", frame))
    )
    np.testing.assert_allclose(after[changed], before[changed], atol=1e-9)
    assert not np.allclose(after[~changed], before[~changed])


@pytest.mark.slow
def test_noise_shows_no_skill(fit):
    frame = synthetic.videos()
    frame["score"] = np.random.default_rng(1).permutation(frame["score"])
    run = fit("noise", frame).run("contextual")
    assert run.lacks_skill("oof")
    assert not run.terms["stable"].any()


def test_the_graph_computes_what_torch_fitted(tmp_path, monkeypatch):
    import torch

    from core.models.contextual.network import load_tokenizer
    from core.neural import student
    from core.neural.checkpoint import Checkpoint
    from core.progress import silent
    from core.text.windows import split_into_windows

    checkpoint = Checkpoint(tiny_models.masked(tmp_path))
    scanned = scan(synthetic.table(60)["caption"].tolist())
    tokenizer, known = student.tokenizer_json(checkpoint), set(scanned.words)
    windows = split_into_windows(scanned, known, load_tokenizer(tokenizer))
    rng, everything, tuned = np.random.default_rng(0), np.ones(60, bool), []
    shared = student.SharedStudent(
        checkpoint, windows, rng.normal(size=(60, 4)), everything, silent
    )
    measure = shared._input_ranges
    monkeypatch.setattr(
        shared, "_input_ranges", lambda *both: tuned.append(both[0]) or measure(*both)
    )
    scores = rng.normal(size=(60, 2))
    parts = Network(shared.tuned(scores, everything, silent), tokenizer, 1).word_parts(
        scanned, known
    )

    expected = np.zeros(60)
    with torch.no_grad():
        for batch, places in windows.batches(1000):
            shares, features = tuned[0].upper(
                tuned[0].lower(shared.ids[places]), shared.has_share[places]
            )
            expected[batch] = (shares * tuned[0].values(features)).sum(dim=1)[:, 0] * scores.std()
    errors = np.bincount(scanned.caption, parts[:, 0]) - expected
    assert np.abs(errors).mean() < 0.2 * expected.std()
