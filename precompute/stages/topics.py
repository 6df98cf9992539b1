"""Fits LDA topics, picks their distinctive words, and lays the videos out on a map."""

import warnings

import numpy as np
import pandas as pd
from gensim import corpora, matutils, models
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from core.arrays import Floats, Sparse
from core.data.dataset import VideoDataset
from core.errors import UserError
from core.limits import MIN_VIDEOS
from core.models.lda import TopicModel
from core.models.threads import one_blas_thread
from core.store.entries import Content
from core.text.counts import TermCounts
from precompute.stages.batched_lda import BatchedLda

MAX_TOPICS = 40
VIDEOS_A_TOPIC = 30
# LDA gains little from more videos than this; the rest are only given their mix.
MAX_VIDEOS = 10_000
PASSES = 3
ALPHA = 0.1
# The seeds count for this share of the words in the captions.
SEED_STRENGTH = 0.2
TOP_WORDS = 10


@one_blas_thread()
def fit_topics(dataset: VideoDataset, counts: TermCounts) -> Content:
    """Fits LDA on the training captions, and gives every video its topic mix and map position."""
    rng = np.random.default_rng(0)
    videos = rng.permutation(np.flatnonzero(dataset.in_split("train")))[:MAX_VIDEOS]
    support = counts.videos_with(videos) * (~counts.is_phrase & ~counts.is_function_word)
    # A few dozen headlines share almost no words, and get topics from rarer ones.
    keep = support >= (MIN_VIDEOS if (support >= MIN_VIDEOS).sum() >= TOP_WORDS else 1)
    if keep.sum() < 2:
        raise UserError("The captions hold fewer than two different words. Check the text column.")
    counts = counts.restricted(keep)
    documents = list(matutils.Sparse2Corpus(counts.by_video[videos], documents_columns=False))
    dictionary = corpora.Dictionary.from_corpus(documents, dict(enumerate(counts.terms)))
    topics = min(int(np.clip(len(videos) // VIDEOS_A_TOPIC, 3, MAX_TOPICS)), len(counts.terms))
    lda = BatchedLda(
        documents,
        topics,
        dictionary,
        chunksize=min(1000, len(videos) // 4),
        passes=PASSES,
        alpha=ALPHA,
        eta=_seeded_prior(counts.by_video[videos], topics),
        eval_every=None,
        random_state=0,
    )
    model = TopicModel(counts.terms, np.ascontiguousarray(lda.expElogbeta.T), float(lda.alpha[0]))
    mix = model.mix(counts.by_video)
    probabilities = lda.get_topics()
    # Plain probability would name every topic after the words that all captions use.
    overall = mix.mean(axis=0) @ probabilities
    distinctive = np.argsort(-probabilities * np.log(probabilities / overall), axis=1)[
        :, :TOP_WORDS
    ]
    words = [[counts.terms[column] for column in row] for row in distinctive]
    coherence = models.CoherenceModel(
        topics=words, corpus=documents, dictionary=dictionary, coherence="u_mass"
    )
    table = pd.DataFrame(
        {
            "words": words,
            "probabilities": list(np.take_along_axis(probabilities, distinctive, axis=1)),
            "coherence": coherence.get_coherence_per_topic(),
        }
    )
    main = np.where(np.diff(counts.by_video.indptr) > 0, mix.argmax(axis=1), -1)
    return Content(
        {"prior": model.prior},
        {"topics": table, "words": pd.DataFrame({"word": counts.terms})},
        {
            "model": {"emissions": model.emissions},
            "videos": {"mix": mix, "main": main, "map": _map(mix)},
        },
    )


def _seeded_prior(counts: Sparse, topics: int) -> Floats:
    """Returns a prior on each topic's words, of shape (topics, words).

    From a random start, LDA on texts this short settles on incoherent topics. NMF seeds it.
    """
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        seeds = NMF(topics, init="nndsvd", max_iter=100, random_state=0)
        seeds.fit(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    shares = normalize(seeds.components_, "l1")
    return np.asarray(1 / topics + shares * SEED_STRENGTH * counts.sum() / topics)


def _map(mix: Floats) -> Floats:
    """Lays out topics by how they co-occur, and puts each video among its own topics."""
    layout = TSNE(
        perplexity=min(6, mix.shape[1] - 1),
        metric="cosine",
        method="exact",
        init="random",
        random_state=0,
    )
    anchors = layout.fit_transform(np.sqrt(mix.T))
    pull = mix**3
    jitter = np.random.default_rng(0).normal(0, 0.025 * anchors.std(), (len(mix), 2))
    return np.asarray(pull / pull.sum(axis=1, keepdims=True) @ anchors + jitter, np.float32)
