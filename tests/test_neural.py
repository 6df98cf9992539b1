"""Encoders, fusion, generalisation, perplexity, clusters and extraction."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import av
import numpy as np
import pytest
import torch
import transformers
from distributed import LocalCluster
from sentence_transformers import SentenceTransformer

from core.errors import UserError
from core.neural import masked, text_models
from core.neural.checkpoint import Checkpoint
from core.neural.cores import infer_batches, using_threads
from core.neural.encoder import Encoder, find_encoders
from core.neural.pinning import find_checkpoint
from core.progress import silent
from core.store.cache import Cache
from core.store.texts import TextStore
from precompute.stages import batches, embeddings
from tests import synthetic, tiny_models
from tests.conftest import memlens, quick_build

pytestmark = pytest.mark.slow

VIDEOS = synthetic.videos()
TEXTS = ["A dog jumps.", "A clown waits by the dogfish in a park.", "fog", "", "A cat spins."]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_models.masked(tmp_path_factory.mktemp("bert"))


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running:
        yield running


@torch.inference_mode()
def one_mask_at_a_time(model, text):
    ids, values = model.tokenizer(text, return_tensors="pt")["input_ids"], []
    for position in range(1, ids.shape[1] - 1):
        hidden = ids.clone()
        hidden[0, position] = model.tokenizer.mask_token_id
        values.append(
            model.model(hidden).logits[0, position].log_softmax(0)[ids[0, position]].item()
        )
    return values


@pytest.mark.parametrize("family", ["bert", "roberta", "electra"])
def test_batches_equal_a_plain_loop(tmp_path, monkeypatch, family):
    monkeypatch.setattr(masked, "BATCH_TOKENS", 40)
    model = masked.MaskedModel(Checkpoint(tiny_models.masked(tmp_path, family)))
    for text, values in zip(TEXTS, model.token_log_probabilities(TEXTS), strict=True):
        np.testing.assert_allclose(values, one_mask_at_a_time(model, text), atol=1e-3)


def test_roberta_base_gives_the_reference_sums():
    try:
        model = masked.MaskedModel(find_checkpoint("roberta-base", bulk=False))
    except UserError:
        pytest.skip("roberta-base cannot be downloaded")
    texts = ["A man is eating a sandwich.", "A man is eating a car."]
    values = model.token_log_probabilities(texts)
    assert [logs.sum() for logs in values] == pytest.approx([-6.383, -22.727], abs=0.01)
    np.testing.assert_allclose(values[1], one_mask_at_a_time(model, texts[1]), atol=1e-3)
    split_word = model.surprise("A zeppelin flies.").words[1]
    assert (
        split_word.surprise
        > -model.token_log_probabilities(["A zeppelin flies."])[0][1:-2].sum() + 3
    )


def test_perplexity_command(cache, bert):
    one = memlens(cache, "perplexity", "A dog", "--model", bert, "--format", "json").json[0]
    assert [word["text"] for word in one["words"]] == ["A", "dog"]
    assert sum(word["surprise"] for word in one["words"]) == pytest.approx(
        -one["log_probability"], abs=1e-4
    )
    assert "reads at most 64" in memlens(cache, "perplexity", "dog " * 70, "--model", bert).err


def test_perplexity_stops_resumes_and_reports_its_n(own_cache, bert):
    command = [
        "build",
        "--name",
        "demo",
        "--runs",
        "perplexity",
        "--perplexity-model",
        bert,
        "--format",
        "json",
    ]
    assert "more time with --time-budget" in memlens(own_cache, *command, "--time-budget", "0").err
    first = memlens(own_cache, *command, "--max-videos", "40")
    row = next(row for row in first.json if row["run"] == "perplexity")
    assert (row["n"], row["mse"], row["note"], row["models"]) == (
        40,
        None,
        "No skill shown: it ranks no better than chance could. Covers 40 of 120 videos.",
        bert,
    )
    assert "min on this machine" in first.err
    partial_run = own_cache.open("demo").run("perplexity").predictions
    assert "captions left" not in memlens(own_cache, *command, "--max-videos", "40").err
    memlens(own_cache, *command)
    built = own_cache.open("demo")
    whole, done = built.run("perplexity").predictions, np.isfinite(partial_run)
    np.testing.assert_array_equal(whole[done], partial_run[done])
    sums = [
        -sum(one_mask_at_a_time(masked.load_masked_model(Checkpoint(bert)), text))
        for text in built.items.dataset.captions[0]
    ]
    assert whole[0] == pytest.approx(max(sums), rel=0.01)


def test_mean_glove_skips_function_words(tmp_path):
    (tmp_path / "v.txt").write_text("the 9 9\ndog 1 0\ncat 0 3\n")
    np.testing.assert_allclose(
        find_encoders([str(tmp_path / "v.txt")])[0].encode(["The dog, the CAT", "zzz"]),
        [[0.5, 1.5], [0, 0]],
    )


def test_glove_by_name_asks_gensim_for_a_path_only(tmp_path, monkeypatch):
    (tmp_path / "v.txt").write_text("1 2\ndog 1 2\n")
    monkeypatch.setattr(
        "gensim.downloader.load", lambda name, return_path: return_path and str(tmp_path / "v.txt")
    )
    np.testing.assert_allclose(find_encoders(["glove"])[0].encode(["dog"]), [[1, 2]])


def test_an_interrupted_embedding_resumes(cache, monkeypatch):
    encoded = []

    def encode(model, texts):
        if len(encoded) == 2:
            encoded.append("stop")
            raise KeyboardInterrupt
        encoded.extend(texts)
        return np.array([[len(text)] for text in texts])

    monkeypatch.setattr(embeddings, "BATCH", 2)
    monkeypatch.setattr(Encoder, "encode", encode)
    encoder = Encoder(Checkpoint("m"))
    with pytest.raises(KeyboardInterrupt):
        embeddings.embed(cache.root, encoder, TEXTS, None, silent)
    assert embeddings.embed(cache.root, encoder, TEXTS, None, silent)[:, 0].tolist() == list(
        map(len, TEXTS)
    )
    assert sorted(encoded) == sorted([*TEXTS, "stop"])


def test_fusion_says_which_videos_it_covers(own_cache, tmp_path, bert):
    visual = synthetic.write_features(tmp_path / "c3d.npz", VIDEOS[10:])
    audio = synthetic.write_features(tmp_path / "sound.npz", VIDEOS[:150], seed=1)
    features = ["--features", f"visual={visual}", "--features", f"audio={audio}"]
    assert (
        memlens(
            own_cache,
            "build",
            "--name",
            "demo",
            "--runs",
            "fusion-tva,text-svr",
            "--text-model",
            bert,
            *features,
        ).code
        == 0
    )
    short, long = (own_cache.open("demo").run("fusion-tva", target) for target in ("short", "long"))
    assert short.models == [bert, "c3d", "sound"]
    assert short.note("oof") == "Covers 110 of 120 videos."
    assert short.metrics["oof"].spearman > 0.7
    np.testing.assert_array_equal(long.predictions, short.predictions)
    assert long.metrics["oof"].mse is None
    assert (
        "no prediction for any of the 30 test"
        in memlens(own_cache, "export", "--run", "fusion-tva").err
    )


def test_other_data_sets_with_the_same_ids(own_cache, tmp_path, word_vectors):
    other = synthetic.videos(seed=7)
    quick_build(
        own_cache,
        "other",
        synthetic.write_mediaeval(tmp_path / "o", other),
        target="short",
        features={"visual": [synthetic.write_features(tmp_path / "o.npz", other)]},
    )
    command = ["build", "--name", "demo", "--target", "short", "--text-model", word_vectors]
    combined = [*command, "--runs", "fusion-combined", "--train-on", "demo,other"]
    assert "needs visual features, and demo has none" in memlens(own_cache, *combined).err
    assert (
        memlens(
            own_cache,
            *combined,
            "--features",
            f"visual={synthetic.write_features(tmp_path / 'd.npz', VIDEOS)}",
        ).code
        == 0
    )
    assert (
        memlens(
            own_cache, *command, "--runs", "explainable,lda-ridge,semantic", "--train-on", "other"
        ).code
        == 0
    )
    built = own_cache.open("demo")
    crossed = built.run("explainable@other").metrics["oof"]
    assert (crossed.n, crossed.mse) == (120, None)
    assert crossed.spearman > 0.6
    assert built.run("fusion-combined").metrics["oof"].spearman > 0.8

    result = memlens(
        own_cache,
        "build",
        "--replace",
        synthetic.write_mediaeval(tmp_path / "o", other.assign(score=1 - other["score"])),
        "--name",
        "other",
        "--runs",
        "explainable",
    )
    assert "run/explainable@other/short" in own_cache.open("demo").unusable_runs
    assert "`memlens build --name demo` makes them again" in result.err
    memlens(own_cache, "build", "--name", "demo", "--runs", "explainable", "--target", "short")
    assert own_cache.open("demo").unusable_runs == {}


def test_a_cluster_gives_the_same_results(own_cache, tmp_path, cluster, bert):
    second = Cache(shutil.copytree(own_cache.root, tmp_path / "second"))
    command = [
        "build",
        "--name",
        "demo",
        "--target",
        "short",
        "--runs",
        "perplexity,text-ridge",
        "--perplexity-model",
        bert,
        "--text-model",
        bert,
    ]
    assert memlens(own_cache, *command).code == 0
    assert memlens(second, *command, "--scheduler", cluster.scheduler_address).code == 0
    for name in ("perplexity", "text-ridge"):
        np.testing.assert_allclose(
            *(cache.open("demo").run(name).predictions for cache in (own_cache, second)), rtol=1e-5
        )


def test_losing_a_worker_loses_no_batch(cache, tmp_path, cluster):
    def work(log, texts):
        import os

        with log.open("a") as stream:
            stream.write(f"{texts[0]}\n")
        if texts == ["9"] and log.read_text().split().count("9") == 1:
            os._exit(1)
        time.sleep(0.1)
        return np.array([[float(texts[0])]])

    texts, store = [str(number) for number in range(14)], TextStore(cache.root, "vectors", "m")
    batches.fill_store(
        store,
        partial(work, tmp_path / "log"),
        [[text] for text in texts],
        cluster.scheduler_address,
        silent,
        "",
    )
    assert {text: row[0] for text, row in store.get(texts).items()} == {
        text: float(text) for text in texts
    }
    started = (tmp_path / "log").read_text().split()
    assert started.count("9") == 2
    assert started.count("0") == 1


def test_a_cluster_without_workers_or_scheduler_ends_with_a_message(cache):
    store, texts = TextStore(cache.root, "vectors", "m"), [[str(number)] for number in range(9)]
    with local_cluster(0) as idle, pytest.raises(UserError, match="has no workers"):
        batches.fill_store(store, np.array, texts, idle.scheduler_address, silent, "", 1)
    with local_cluster(1) as doomed:

        def stop_after_one(message, fraction):
            if 0 < fraction < 0.2:
                doomed.close()

        with pytest.raises(UserError, match="was lost"):
            batches.fill_store(
                store,
                partial(np.array, dtype=float, ndmin=2),
                texts,
                doomed.scheduler_address,
                stop_after_one,
                "",
            )
    assert store.get(["0", "1"])


def test_a_model_that_is_not_whole_is_refused(cache, tmp_path, bert):
    def copy(name):
        return shutil.copytree(bert, tmp_path / name)

    transformers.AutoModel.from_pretrained(bert).save_pretrained(headless := copy("headless"))
    assert "would be random" in memlens(cache, "perplexity", "a dog", "--model", headless).err
    for file in copy("speechless").glob("tokenizer*"):
        file.unlink()
    (copy("pointer") / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    deeper = transformers.AutoConfig.from_pretrained(bert, num_hidden_layers=3)
    deeper.save_pretrained(copy("shallow"))
    problems = {"speechless": "no tokenizer", "pointer": "git lfs pull", "shallow": "be random"}
    for name, message in problems.items():
        assert message in memlens(cache, "perplexity", "a dog", "--model", tmp_path / name).err
        with pytest.raises(UserError, match=message):
            find_encoders([str(tmp_path / name)])[0].encode(["a dog"])


def test_a_bfloat16_checkpoint_runs(cache, tmp_path, bert):
    half = shutil.copytree(bert, tmp_path / "half")
    transformers.AutoModelForMaskedLM.from_pretrained(bert).bfloat16().save_pretrained(half)
    sums = [
        memlens(cache, "perplexity", "A dog", "--model", model, "--format", "json").json[0]
        for model in (bert, half)
    ]
    assert sums[1]["log_probability"] == pytest.approx(sums[0]["log_probability"], abs=0.1)
    assert find_encoders([str(half)])[0].encode(["a dog"]).dtype == np.float32


def test_an_encoders_own_prompt_is_applied(tmp_path, bert):
    SentenceTransformer(bert, prompts={"query": "clown "}).save(prompted := str(tmp_path / "p"))
    np.testing.assert_allclose(
        Encoder(Checkpoint(prompted)).encode(["a dog"]),
        Encoder(Checkpoint(bert)).encode(["clown a dog"]),
        atol=1e-5,
    )


def write_clip(path, sound):
    with av.open(path, "w") as clip:
        video = clip.add_stream("mpeg4", 5, width=48, height=48)
        if sound is not None:
            audio = clip.add_stream("aac", 16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate = 16_000
            clip.mux(audio.encode(frame) + audio.encode())
        for shade in (0, 90, 200):
            clip.mux(
                video.encode(av.VideoFrame.from_ndarray(np.full((48, 48, 3), shade, np.uint8)))
            )
        clip.mux(video.encode())


@pytest.mark.parametrize("keeps_capitals", [True, False])
def test_every_siglip_reads_lower_case(tmp_path, keeps_capitals):
    (encoder,) = find_encoders([tiny_models.siglip(tmp_path, keeps_capitals)])
    plain, titled, other = encoder.encode(["a clown jumps", "A Clown Jumps", "a dog waits"])
    np.testing.assert_allclose(plain, titled, atol=1e-6)
    assert not np.allclose(plain, other, atol=1e-3)
    # Vectors that were cached with their capitals are not used again, and the others are.
    assert (encoder.key != Encoder(encoder.checkpoint).key) == keeps_capitals


def test_extract(tmp_path, cache):
    (clips := tmp_path / "clips").mkdir()
    for name, sound in {
        "tone": np.sin(np.arange(8000) / 5),
        "silent": np.zeros(8000),
        "mute": None,
    }.items():
        write_clip(clips / f"{name}.mp4", sound)
    (clips / "broken.mp4").write_bytes(b"not a video")
    models = [
        "--visual-model",
        tiny_models.xclip(tmp_path / "v"),
        "--audio-model",
        tiny_models.audioset(tmp_path / "a"),
    ]
    result = memlens(cache, "extract", clips, "--out", tmp_path / "out", *models)
    assert "Skipped broken.mp4" in result.err
    assert "mute.mp4 has no audio track" in result.err
    with (
        np.load(tmp_path / "out/visual.npz") as visual,
        np.load(tmp_path / "out/audio.npz") as audio,
    ):
        assert (visual["ids"].tolist(), visual["vectors"].shape) == (
            ["mute", "silent", "tone"],
            (3, 16),
        )
        assert (audio["ids"].tolist(), audio["vectors"].shape) == (["silent", "tone"], (2, 527))
        assert ((audio["vectors"] > 0) & (audio["vectors"] < 1)).all()
    result = memlens(cache, "extract", clips, "--out", tmp_path / "deaf", *models[:3], clips)
    assert (result.code, [file.name for file in (tmp_path / "deaf").glob("*.npz")]) == (
        2,
        ["visual.npz"],
    )
    assert (tmp_path / "out/thumbnails/tone.jpg").read_bytes().startswith(b"\xff\xd8")

    def stored():
        with np.load(tmp_path / "out/visual.npz") as visual:
            return dict(zip(visual["ids"].tolist(), visual["vectors"].tolist(), strict=True))

    before, command = stored(), ["extract", tmp_path / "more", "--out", tmp_path / "out"]
    (tmp_path / "more").mkdir()
    for name in ("later", "tone"):
        write_clip(tmp_path / f"more/{name}.mp4", None)
    assert "already holds for 1 id: tone" in memlens(cache, *command, *models).err
    assert stored() == before | {"later": stored()["later"]}
    other = ["--visual-model", tiny_models.xclip(tmp_path / "w"), "--no-audio"]
    assert "was not made with" in memlens(cache, *command, *other).err
    assert len(stored()) == 4
    assert memlens(cache, *command, *other, "--replace").code == 0
    assert sorted(stored()) == ["later", "tone"]


def test_batches_on_several_cores_keep_their_order_and_the_thread_count(bert, monkeypatch):
    monkeypatch.setattr(text_models, "BATCH", 2)
    texts = [caption for caption in TEXTS * 3 if caption]
    expected = SentenceTransformer(bert).encode(texts, normalize_embeddings=True)
    with using_threads(3):
        np.testing.assert_allclose(Encoder(Checkpoint(bert)).encode(texts), expected, atol=1e-5)
        with pytest.raises(ZeroDivisionError):
            infer_batches(lambda number: 1 / number, [1, 0, 2])
        with ThreadPoolExecutor(1) as later:
            assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
