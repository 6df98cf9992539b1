"""Follows every link that stands beside a count of videos, and finds that count and that mean."""

import html
import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

import memlens as api
from core.store.cache import Cache
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw, markup_of, text_of

ENDINGS = ["", "", " It smiles.", " It is smiling.", " No dogs smile.", " A crowd is in the dark."]
VIEWS = [
    ("score", {"caption": "A clown smiles"}),
    ("words", {"stable": "true"}),
    ("words", {"term": "smile"}),
    ("words", {"term": "smile", "model": "explainable"}),
    ("words", {"words_view": "Test a hypothesis", "words": "smile", "against": "clown"}),
    ("topics", {"topic": "2"}),
    ("runs", {}),
    ("runs", {"runs_view": "Compare two", "first": "lexicon", "second": "partial"}),
    ("runs", {"runs_view": "In words", "run": "partial"}),
    ("runs", {"runs_view": "In words", "run": "partial", "of": "Where it errs"}),
]
ROW = re.compile(r'<tr\b.*?</tr>|<div class="ml-run">.*?class="ml-figure">.*?</div>', re.DOTALL)
LINK = re.compile(r'<a [^>]*href="(\./[^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
COUNT_IN_ROW = re.compile(r"([\d,]+) videos|n = ([\d,]+)|\b(?:word|topic|action) ?(\d[\d,]*)")
# For a link that stands alone, the words before it that give its count and perhaps its mean.
STATED_BEFORE = {
    "Its weight and rank, on Words": r"(?P<count>[\d,]+) (?:training )?(?:videos|items)",
    "Browse all": r"with it average (?P<mean>[\d.]+%).*Browse all (?P<count>[\d,]+)",
    "Browse these videos": r"of (?P<count>[\d,]+) videos, mean (?P<mean>[\d.]+%)",
    "Browse its training videos": r"Its (?P<count>[\d,]+) training videos",
    "See those videos": r"(?:rated|of its) (?P<count>[\d,]+) (?:of the|largest)",
}
FOUND = {
    "videos": r"(?P<count>[\d,]+) videos?\. Mean human score (?P<mean>[\d.]+%)",
    "words": STATED_BEFORE["Browse all"],
    "runs": r"\) on (?P<count>[\d,]+) videos",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    cache, frame = Cache(tmp_path_factory.mktemp("crawl")), synthetic.table(420)
    random = np.random.default_rng(0)
    frame["caption"] += random.choice(ENDINGS, len(frame))
    frame["split"] = np.where(frame.index % 7, "train", "dev")
    data = api.build(frame, "d", runs="lexicon,explainable", cache=cache.root)
    # It covers only some videos, and is badly wrong about clowns.
    guess = frame["score"] - 0.3 * frame["caption"].str.contains("clown")
    guess += random.normal(0, 0.02, len(frame))
    frame[["id"]].assign(score=guess)[20:].to_csv(file := cache.root / "partial.csv", index=False)
    options = "--dataset", "d", "--run", "partial", "--out-of-fold"
    assert memlens(cache, "import-run", file, *options).code == 0
    for of in ("predictions", "errors"):
        data.model("partial", of)
    return cache


def counted_links(markup):
    """Each link's address, with the count and any mean that stand beside it."""
    for row in ROW.findall(markup):
        link, count = LINK.search(row), COUNT_IN_ROW.findall(text_of(row.replace("</td>", " ")))
        if link and count and "video=" not in link[1]:
            yield html.unescape(link[1]), {"count": next(filter(None, count[-1]))}
    for link in LINK.finditer(markup):
        for label, pattern in STATED_BEFORE.items():
            if link[2].startswith(label):
                *_, last = re.finditer(pattern, text_of(markup[: link.end()]), re.DOTALL)
                yield html.unescape(link[1]), last.groupdict()


@pytest.mark.parametrize(("page", "choices"), VIEWS, ids=range(len(VIEWS)))
def test_a_link_opens_the_videos_that_were_counted(crawled, monkeypatch, page, choices):
    links = list(counted_links(markup_of(crawled, monkeypatch, page, **choices)))
    assert links
    for address, stated in links:
        target, query = urlsplit(address).path.removeprefix("./"), urlsplit(address).query
        opened = draw(crawled, monkeypatch, target, **parse_qs(query))
        found = re.search(FOUND[target], opened, re.DOTALL)
        assert found, address
        assert {name: found[name] for name in stated} == stated, address
