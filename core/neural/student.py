"""Fits the taught word model by gradient descent: values, saliences and pair factors together.

`core.models.words.pairs` gives the model's terms, and scores with them.
"""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Floats, Ints, Mask
from core.neural.cores import using_threads

RANK = 64
EPOCHS = 12
VIDEOS_A_BATCH = 128
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.5
DROPOUT = 0.3
# These two are L2 penalties on what a lemma has of its own, beside the summed squared errors.
OWN_PENALTY = 1.2
OWN_FACTOR_PENALTY = 3.0
# On the square of each word's share of pair terms. It leaves to single words what they can explain.
PAIR_PENALTY = 1.5
INITIAL_SPREAD = 0.05


@dataclass(frozen=True)
class Lemmas:
    """The student's vocabulary. Each array has a row for each lemma."""

    features: Floats
    """What its value and its salience are linear in."""
    vectors: Floats
    """What its factors are linear in. Zeros keep it out of all pairs."""
    has_own: Mask
    """Whether it also has a value and a salience of its own."""
    has_own_factors: Mask


@dataclass(frozen=True)
class TrainingData:
    """The training captions, with the teachers' scores in standard deviations."""

    lemma: Ints
    caption: Ints
    sentence: Ints
    salience: Floats
    """These four have one value a token. A learned factor multiplies the salience."""
    floor: float
    """The least sum of a caption's saliences."""
    video: Ints
    of_captions: Floats
    """These two have one value a caption."""
    of_videos: Floats
    video_weight: float
    """The number of captions that a video's error counts as."""


class StudentParameters(NamedTuple):
    """The fitted saliences and pair factors. A ridge finds the words' values afterwards."""

    shared_salience: Floats
    own_salience: Floats
    """The features times the first, plus the second, is the logarithm of a salience's factor."""
    projection: Floats
    centre: Floats
    own_factors: Floats
    """A row for each lemma that has factors of its own."""


class _Student(nn.Module):
    def __init__(self, lemmas: Lemmas, usage: Floats) -> None:
        """`usage` is each lemma's share of all the training captions' salience."""
        super().__init__()
        self.features = _floats(lemmas.features)
        self.vectors = _floats(lemmas.vectors)
        self.has_own, self.has_vector = _floats(lemmas.has_own), self.vectors.any(dim=1)
        self.owners = torch.from_numpy(np.flatnonzero(lemmas.has_own_factors))
        self.usage = nn.functional.normalize(_floats(usage) * self.has_vector, p=1, dim=0)
        self.mean_vector = self.usage @ self.vectors
        # Their two columns are for the value and for the logarithm of the salience's factor.
        self.shared = nn.Parameter(torch.zeros(self.features.shape[1], 2))
        self.own = nn.Parameter(torch.zeros(len(usage), 2))
        self.projection = nn.Parameter(
            INITIAL_SPREAD * torch.randn(self.vectors.shape[1], 4 * RANK)
        )
        self.own_factors = nn.Parameter(torch.zeros(len(self.owners), 4 * RANK))

    def values_and_salience_factors(self) -> tuple[Tensor, Tensor]:
        both = self.features @ self.shared + self.has_own[:, None] * self.own
        return both[:, 0], both[:, 1].exp()

    def centre(self) -> Tensor:
        return self.mean_vector @ self.projection + self.usage[self.owners] @ self.own_factors

    def factors(self, lemmas: Tensor) -> Tensor:
        """Returns the factors of distinct, ascending lemmas, of shape (lemmas, 4 * rank)."""
        vectors = nn.functional.dropout(self.vectors[lemmas] - self.mean_vector, DROPOUT)
        factors = (vectors + self.mean_vector) @ self.projection - self.centre()
        owning = torch.isin(lemmas, self.owners).nonzero()[:, 0]
        own = self.own_factors.index_select(0, torch.searchsorted(self.owners, lemmas[owning]))
        return factors.index_add(0, owning, own) * self.has_vector[lemmas, None]

    def forward(self, batch: TrainingData) -> tuple[Tensor, Tensor]:
        """Returns what each token adds by itself, and the sum of its halves of pair terms."""
        lemma = torch.from_numpy(batch.lemma)
        caption = torch.from_numpy(batch.caption)
        captions = len(batch.of_captions)
        values, salience_factors = self.values_and_salience_factors()
        salience = _floats(batch.salience) * salience_factors[lemma]
        share = salience / _sums(salience, caption, captions).clamp(min=batch.floor)[caption]

        distinct, word = lemma.unique(return_inverse=True)
        p, q, left, right = self.factors(distinct).chunk(4, dim=1)
        starts = torch.searchsorted(caption, torch.arange(captions))
        of_captions = nn.functional.embedding_bag(
            word, torch.cat([q, p], dim=1), starts, mode="sum", per_sample_weights=share
        )
        with_all = _dot_products(torch.cat([p, q], dim=1), word, of_captions, caption) / 2
        with_itself = share * (p * q).sum(dim=1)[word]
        halves = share * (with_all - with_itself)

        first = torch.from_numpy(np.flatnonzero(batch.sentence[:-1] == batch.sentence[1:]))
        products = _dot_products(left, word[first], right, word[first + 1])
        of_neighbours = (share[first] + share[first + 1]) * products / 2
        halves = halves.index_add(0, first, of_neighbours).index_add(0, first + 1, of_neighbours)
        return share * values[lemma], halves

    def penalty(self) -> Tensor:
        of_factors = OWN_FACTOR_PENALTY * self.own_factors.square().sum()
        return OWN_PENALTY * self.own.square().sum() + of_factors


def train(lemmas: Lemmas, data: TrainingData) -> StudentParameters:
    """Minimises the squared errors of captions and of videos, with AdamW in mini-batches."""
    videos = len(data.of_videos)
    rng = np.random.default_rng(0)
    batches = ceil(videos / VIDEOS_A_BATCH)
    # Its steps are so small that threads would mostly wait for each other.
    with using_threads(1), torch.random.fork_rng():
        torch.manual_seed(0)
        usage = np.bincount(data.lemma, data.salience, len(lemmas.vectors)).astype(float)
        student = _Student(lemmas, usage)
        decayed = {"params": [student.projection], "weight_decay": WEIGHT_DECAY}
        others = {"params": [student.shared, student.own, student.own_factors], "weight_decay": 0}
        optimiser = torch.optim.AdamW([decayed, others], fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * batches)
        for _ in range(EPOCHS):
            for chosen in np.array_split(rng.permutation(videos), batches):
                optimiser.zero_grad()
                loss = batches * _squared_errors(student, _of_videos(data, chosen))
                torch.autograd.backward((loss + student.penalty()) / len(data.of_captions))
                optimiser.step()
                schedule.step()
        saliences = student.shared[:, 1], student.own[:, 1]
        found = *saliences, student.projection, student.centre(), student.own_factors
        return StudentParameters(*(one.detach().double().numpy() for one in found))


def _squared_errors(student: _Student, batch: TrainingData) -> Tensor:
    alone, halves = student(batch)
    scores = _sums(alone + halves, torch.from_numpy(batch.caption), len(batch.of_captions))
    video = torch.from_numpy(batch.video)
    means = _sums(scores, video, len(batch.of_videos)) / video.bincount()
    errors: Tensor = (
        (scores - _floats(batch.of_captions)).square().sum()
        + batch.video_weight * (means - _floats(batch.of_videos)).square().sum()
        + PAIR_PENALTY * halves.square().sum()
    )
    return errors


def _of_videos(data: TrainingData, videos: Ints) -> TrainingData:
    """Returns the part of the data that is about these videos, numbered anew."""
    has_video = np.isin(np.arange(len(data.of_videos)), videos)
    has_caption = has_video[data.video]
    has_token = has_caption[data.caption]
    return TrainingData(
        lemma=data.lemma[has_token],
        caption=(np.cumsum(has_caption) - 1)[data.caption[has_token]],
        sentence=data.sentence[has_token],
        salience=data.salience[has_token],
        floor=data.floor,
        video=(np.cumsum(has_video) - 1)[data.video[has_caption]],
        of_captions=data.of_captions[has_caption],
        of_videos=data.of_videos[has_video],
        video_weight=data.video_weight,
    )


def _dot_products(left: Tensor, left_rows: Tensor, right: Tensor, right_rows: Tensor) -> Tensor:
    return (left.index_select(0, left_rows) * right.index_select(0, right_rows)).sum(dim=1)


def _sums(values: Tensor, groups: Tensor, size: int) -> Tensor:
    return torch.zeros(size).index_add(0, groups, values)


def _floats(values: Floats | Mask) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
