"""Times scoring with the starter's word models, against other libraries.

Those are SHAP, scikit-learn and sentence-transformers.
"""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
import shap
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from benchmarks.inputs import CAPTIONS, BenchmarkInputs, simulated
from benchmarks.measuring import Figure, memlens, seconds
from core.neural.encoder import CONTEXTUAL_ENCODER, full_name
from core.queries.loading import load_explainer
from core.store.cache import STARTER
from memlens import load


def _beside_sentence_transformers(texts: list[str]) -> Iterator[Figure]:
    from sentence_transformers import SentenceTransformer

    theirs = SentenceTransformer(full_name(CONTEXTUAL_ENCODER), device="cpu")
    rates = [
        len(texts) / min(seconds(partial(work, texts)) for _ in range(3))
        for work in (load(STARTER).score, theirs.encode)
    ]
    yield Figure("`Model.score` with `contextual`", rates[0], "captions/s")
    yield Figure("sentence-transformers, encoding with the same MiniLM", rates[1], "captions/s")
    yield Figure("the ratio", rates[0] / rates[1], "times", at_least=2)


def scoring(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Times scoring through the command line and the API, against scikit-learn and SHAP."""
    for name in (STARTER, "memento10k"):
        command = ["score", "A woman feeds a dog.", "--dataset", name]
        cold = median(memlens(inputs.cache.root, *command).seconds for _ in range(5))
        yield Figure(f"`memlens score`, cold process, {name}", cold, "s", at_most=1.2)

    file = inputs.scratch / "captions.csv"
    simulated(100_000 // CAPTIONS)[["caption"]].to_csv(file, index=False)
    command = ["score", "--file", str(file), "--dataset", STARTER, "--run", "lexicon", "--format"]
    to_csv, to_json = (
        memlens(inputs.cache.root, *command, form).seconds for form in ("csv", "json")
    )
    yield Figure("100,000 captions from a file to CSV, with `lexicon`", to_csv, "s", at_most=20)
    yield Figure("the same to JSON", to_json / to_csv, "times as long", at_most=1.5)

    dataset, model = (
        inputs.cache.open("memento10k").require_items().dataset,
        load(STARTER, "lexicon"),
    )
    scored = np.flatnonzero(~dataset.in_split("test"))
    texts = [caption for row in scored for caption in dataset.captions[row]]
    plain = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=4, stop_words="english"), Ridge()
    )
    plain.fit([" ".join(dataset.captions[row]) for row in scored], dataset.scores("short")[scored])
    batch, theirs = (
        min(seconds(partial(f, texts)) for _ in range(3)) for f in (model.score, plain.predict)
    )
    yield Figure(f"`Model.score` on {len(texts):,} captions, with `lexicon`", batch, "s")
    yield Figure(
        "against scikit-learn's TF-IDF and ridge", batch / theirs, "times as long", at_most=2
    )

    yield from _beside_sentence_transformers(texts[:3000])

    starter = inputs.cache.open(STARTER)
    scorer = load_explainer(starter, starter.model())
    captions = starter.entry("data").table("examples")["caption"].head(40).tolist()

    def predict(texts: list[str]) -> np.ndarray:
        return scorer.model.predict(list(map(str, texts)))

    explainer = shap.Explainer(predict, shap.maskers.Text(r"\W+"), silent=True)
    explainer(captions[:2])  # Its first call compiles code.
    theirs = median(seconds(partial(explainer, [text])) for text in captions)
    ours = median(seconds(partial(scorer.explain, text)) for text in captions)
    yield Figure(
        "One caption scored and explained, with `contextual`", 1000 * ours, "ms", at_most=5
    )
    yield Figure("the same with SHAP's text explainer", 1000 * theirs, "ms")
    yield Figure("speed-up", theirs / ours, "times")
