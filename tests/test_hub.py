"""A first download, a dropped one and an offline load, against a stand-in hub on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import huggingface_hub
import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from core.neural import masked, text_models
from core.neural.encoder import find_encoders
from core.neural.pretrained import DEVICE_LOCK
from tests import tiny_models
from tests.conftest import memlens

pytestmark = pytest.mark.slow

NAME, COMMIT = "tiny/model", "c0ffee" + "0" * 34
TEXT = "a dog by the river"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append(path)
        file = path.partition("/resolve/")[2].partition("/")[2]
        if hub.is_gated:
            self.answer(401, b"")
        elif "/tree/" in path:
            listing = [
                {"type": "file", "path": name, "size": len(body), "oid": digest(body)}
                for name, body in hub.files.items()
            ]
            self.answer(200, json.dumps(listing).encode())
        elif file in hub.files:
            self.answer(200, hub.files[file], drops=file == hub.dropping)
        else:
            self.answer(404, b"")

    def answer(self, status, body, drops=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{digest(body)}"')
        self.send_header("X-Repo-Commit", COMMIT)
        if code := {401: "GatedRepo", 404: "EntryNotFound"}.get(status):
            self.send_header("X-Error-Code", code)
        self.end_headers()
        if self.command == "GET" and not drops:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def digest(body):
    return hashlib.sha1(body).hexdigest()


def as_a_new_process():
    text_models._load.cache_clear()
    masked.load_masked_model.cache_clear()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.dropping, server.is_gated = [], None, False
        url, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda _: None)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        as_a_new_process()
        yield server
        server.shutdown()


def publish(hub, folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    hub.files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    hub.files["onnx/model.onnx"] = b"weights in a form that is not needed"


@pytest.fixture
def encoder(hub, tmp_path):
    """Its vector for `TEXT`. It pools on the first token, which only its modules.json tells."""
    model = SentenceTransformer(tiny_models.masked(tmp_path / "bert"), local_files_only=True)
    model.save(str(folder := tmp_path / "pooled"), create_model_card=False)
    pooling = json.loads((file := folder / "1_Pooling/config.json").read_text())
    file.write_text(json.dumps(pooling | {"pooling_mode": "cls"}))
    publish(hub, folder)
    expected = encode(str(folder))
    assert not np.allclose(expected, encode(str(tmp_path / "bert")), atol=0.01)
    return expected


def encode(name):
    as_a_new_process()
    return find_encoders([name])[0].encode([TEXT])


def perplexity(cache, name):
    as_a_new_process()
    return memlens(cache, "perplexity", TEXT, "--model", name, "--format", "json")


def test_a_gated_model_is_not_blamed_on_the_connection(hub, cache):
    hub.is_gated = True
    message = perplexity(cache, NAME).err
    assert ("is gated" in message, "connection" in message) == (True, False)


def test_a_model_is_downloaded_once_and_then_loads_with_no_request(hub, encoder):
    np.testing.assert_array_equal(encode(NAME), encoder)
    assert not any("onnx" in path for path in hub.requests)
    hub.requests.clear()
    np.testing.assert_array_equal(encode(NAME), encoder)
    assert hub.requests == []


def test_a_model_with_no_pooling_of_its_own_needs_no_request_either(hub, tmp_path):
    publish(hub, folder := tiny_models.masked(tmp_path / "bert"))
    encode(NAME)
    hub.requests.clear()
    np.testing.assert_array_equal(encode(NAME), encode(folder))
    assert hub.requests == []


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json", "model.safetensors"])
def test_a_dropped_download_is_a_message_and_the_next_try_finishes(hub, cache, tmp_path, file):
    publish(hub, folder := tiny_models.masked(tmp_path / "bert"))
    hub.dropping = file
    dropped = perplexity(cache, NAME)
    assert (dropped.code, "Check its name and your connection" in dropped.err) == (2, True)
    hub.dropping = None
    assert perplexity(cache, NAME).json[0]["words"] == perplexity(cache, folder).json[0]["words"]


@pytest.mark.parametrize("tokenizer", [[], ["tokenizer.json", "tokenizer_config.json"]])
def test_a_part_that_another_program_fetched_is_completed(hub, encoder, tokenizer):
    for file in ("config.json", "model.safetensors", *tokenizer):
        huggingface_hub.hf_hub_download(NAME, file)
    np.testing.assert_array_equal(encode(NAME), encoder)


def test_a_model_that_transformers_downloaded_loads_with_no_request(hub, cache, tmp_path):
    publish(hub, tiny_models.masked(tmp_path / "bert"))
    expected = perplexity(cache, NAME).json
    shutil.rmtree(tmp_path / "hub/models--tiny--model/trees")
    hub.requests.clear()
    assert (perplexity(cache, NAME).json, hub.requests) == (expected, [])


def test_every_model_runs_under_the_one_lock(cache, tmp_path):
    folder, held = tiny_models.masked(tmp_path / "bert"), []
    watch = torch.nn.modules.module.register_module_forward_pre_hook
    with watch(lambda *_: held.append(DEVICE_LOCK._is_owned())):
        encode(folder)
        perplexity(cache, folder)
    assert held
    assert all(held)
