"""What a release promises: its version, its errors, and names that mean one thing."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pillow_heif
import pytest
from PIL import Image

import memlens as api
from core.media.pictures import read_picture
from core.store.entries import Content, Entry, write_entry
from tests.conftest import ROOT

PACKAGES = ("benchmarks", "core", "dashboard", "memlens", "precompute", "tools")


def python(*arguments, folder=ROOT):
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )


def test_the_version_is_that_of_the_changelog():
    assert python("-m", "memlens", "--version").stdout.strip() == f"memlens {api.__version__}"
    assert (ROOT / "CHANGELOG.md").read_text("utf-8").split("## ")[1].startswith(api.__version__)


def test_a_user_error_is_a_value_error():
    with pytest.raises(ValueError, match="no caption"):
        api.load("starter", "lexicon").explain([])


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name.lstrip("_")
        for package in PACKAGES
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("file", ["core.py", "core/__init__.py"])
def test_a_module_named_core_is_named_as_the_cause(tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    assert (
        "hides the package 'core'"
        in python("-c", "import memlens; memlens.load()", folder=tmp_path).stderr
    )


def test_score_and_scripts_take_the_reading_options(tmp_path):
    model = api.load("starter", "lexicon")
    frame = pd.DataFrame({"Video": ["A dog runs.", "Café at night."], "ad": ["a", "b"]}, [7, 9])
    assert model.score(frame, "Video", keep_rows="ad=b")["text"].to_dict() == {9: "Café at night."}
    frame.to_csv(tmp_path / "s.csv", index=False, encoding="cp437")
    (film,) = model.scripts(tmp_path / "s.csv", encoding="cp437", keep_rows="ad=b").values()
    assert film.table()["text"].tolist() == ["Café at night."]
    with pytest.raises(TypeError, match="colour"):
        model.score(frame, colour="red")


@pytest.mark.parametrize(("transfer", "is_hdr"), [(16, True), (18, True), (13, False)])
def test_an_hdr_still_is_refused(tmp_path, transfer, is_hdr):
    picture = Image.new("RGB", (64, 64), "red")
    pillow_heif.from_pillow(picture).save(tmp_path / "a.heic", transfer_characteristics=transfer)
    picture.save(avif := tmp_path / "a.avif")
    head, _, rest = avif.read_bytes().partition(b"colrnclx")
    avif.write_bytes(head + b"colrnclx" + rest[:2] + transfer.to_bytes(2) + rest[4:])
    for path in tmp_path.iterdir():
        if is_hdr:
            with pytest.raises(api.UserError, match="HDR"):
                read_picture(path)
        else:
            assert read_picture(path).size == (64, 64)


def test_a_folder_is_renamed_once_a_scanner_lets_go(tmp_path, monkeypatch):
    refusals, rename = [PermissionError()] * 2, Path.rename

    def rename_when_free(source, target):
        if refusals:
            raise refusals.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_when_free)
    write_entry(tmp_path / "entry", "slot", {}, Content({"a": 1}))
    assert Entry(tmp_path / "entry").facts == {"a": 1}


def test_the_programs_that_benchmarks_hold_as_text_import_what_exists():
    """Neither ruff nor mypy reads them, so a rename would break them unseen."""
    imports = [
        line
        for file in (ROOT / "benchmarks").glob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for line in re.findall(r"^from [\w.]+ import .+", node.value, re.MULTILINE)
    ]
    assert imports
    exec("\n".join(imports), {})
