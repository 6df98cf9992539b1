"""The words seen in a picture, its score, and its darkness and blur."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from sklearn.datasets import load_sample_images

import memlens as api
from core.explain.guidance import Guidance
from core.media.quality import Fault, find_faults
from core.storyboard.picture_model import starter_picture_model
from core.storyboard.shot import Picture
from core.storyboard.words_seen import dictionary
from tests.looking import vector_of
from tools.make_pictures import listed_words

MODEL = starter_picture_model(api.load("starter")._model)
WORDS = dictionary().words


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9, unique=True), st.floats(0.5, 9))
def test_at_most_five_words_and_the_rest_add_up_to_a_score_in_range(shown, strength):
    picture = Picture(strength * vector_of(*shown))
    one, struck = MODEL.explain(picture), MODEL.explain(picture, shown[:1])
    *seen, rest = one.words
    assert [one.text[word.start : word.end] for word in seen] == list(picture.words)
    assert (len(seen) <= 5, rest.status, 0 <= one.score <= 1) == (True, "rest", True)
    for explained in (one, struck):
        added = sum(word.contribution for word in explained.words)
        assert explained.baseline + added == pytest.approx(one.score, abs=1e-9)


def test_planted_words_are_found_and_of_two_alike_only_one():
    assert {"pizza", "mountain"} <= Picture(vector_of("pizza", "mountain")).words.keys()
    assert len({"dog", "wolf"} & Picture(vector_of("dog", "wolf")).words.keys()) == 1


def test_a_weapon_needs_more_than_a_hint():
    known = dictionary()
    unguarded = replace(known, is_guarded=np.zeros(len(WORDS), bool))
    hint = vector_of("gun", "pizza", "mountain", "piano", "horse", "bridge", "hat", "rain", "cup")
    assert "gun" in unguarded.ranked(hint, 12)
    assert "gun" not in known.ranked(hint, 12)
    assert "gun" in Picture(vector_of("gun")).words


def test_the_shipped_vectors_are_of_the_listed_words():
    listed = listed_words()
    assert listed["word"].tolist() == WORDS
    assert listed["is_guarded"].tolist() == dictionary().is_guarded.tolist()


def test_advice_comes_from_the_pixels_and_the_words_that_are_shown():
    picture = Picture(vector_of("crowd", "night", "hat", "ball"), (Fault.BLUR,))
    assert "night" in picture.words
    assert [one.attribute for one in MODEL.explain(picture).advice] == ["blur", "crowd"]
    assert [one.attribute for one in MODEL.explain(picture, ["crowd"]).advice] == ["blur"]


def test_a_fault_is_stated_where_the_data_set_has_no_figure_for_it():
    text_model = api.load("starter")._model
    text_model.origin = replace(text_model.origin, guidance=Guidance())
    one = starter_picture_model(text_model).explain(Picture(vector_of("dog"), (Fault.DARKNESS,)))
    assert (one.flags, one.advice) == (["This is dark."], [])


@pytest.mark.parametrize(
    ("degrade", "faults"),
    [
        (lambda picture: picture, ()),
        (lambda picture: ImageOps.pad(picture, (2000, 427)), ()),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(0.3), (Fault.DARKNESS,)),
        (lambda picture: picture.filter(ImageFilter.GaussianBlur(4)), (Fault.BLUR,)),
        (lambda picture: picture.filter(ImageFilter.BoxBlur((14, 0))), (Fault.BLUR,)),
        (
            lambda picture: ImageOps.pad(picture.filter(ImageFilter.BoxBlur(8)), (640, 640)),
            (Fault.BLUR,),
        ),
    ],
)
def test_darkness_and_blur_are_measured(degrade, faults):
    for pixels in load_sample_images().images:
        assert find_faults(degrade(Image.fromarray(pixels))) == faults


@given(st.integers(1, 9), st.integers(1, 400))
def test_any_size_of_picture_is_measured(width, height):
    noise = np.random.default_rng(0).integers(150, 255, (height, width, 3), np.uint8)
    assert Fault.DARKNESS not in find_faults(Image.fromarray(noise))
