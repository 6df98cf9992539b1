import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.counts import count_terms
from core.text.scan import caption_terms
from core.text.tokens import normalise, split_words, tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Café CAFÉ cafe\u0301", ["cafe"] * 3),
        ("The dog’s ball isn’t here", ["the", "dog", "ball", "isn't", "here"]),
        ("ten-best-cat_videos", ["ten", "best", "cat", "videos"]),
        ("Мой кот", ["мой", "кот"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("猫が走るcat", ["猫", "が", "走", "る", "cat"]),
        ("wow👩‍👩‍👧🇫🇷!", ["wow", "👩‍👩‍👧", "🇫🇷"]),
        ("'quoted' 2 men", ["quoted", "2", "men"]),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


@given(st.text())
def test_offsets_point_at_the_words_in_order(text):
    tokens = tokenize(text)
    assert [normalise(text[token.start : token.end]) for token in tokens] == split_words(text)
    edges = [edge for token in tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert all(" " not in token.word for token in tokens)


@given(st.text(st.characters(codec="ascii")) | st.text("aB1'`_- "))
def test_ascii_text_is_split_like_any_other(text):
    assert tokenize(text) == tokenize(text + " é")[:-1]


def test_phrases_skip_function_words_and_keep_fire():
    assert caption_terms("fire on the top") == ["fire", "on", "the", "top", "fire top"]


def test_no_phrase_spans_two_captions():
    assert "dog cat" not in count_terms([["big dog", "cat sleeps"]]).terms
