"""Scores text with the `semantic` kernel model, and explains it by leave-one-out occlusion."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.models.kernel import KernelModel
from core.models.text_model import Attribution, Scoring, TextModel
from core.neural.encoder import Encoder
from core.text.scan import Scan
from core.text.tokens import tokenize

# Each word costs one more encoding, and those further on lie past most encoders' window.
MAX_WORDS = 400


class SemanticModel(TextModel):
    """A `TextModel` that embeds captions, and scores them by kernel ridge regression."""

    exact = False

    def __init__(
        self,
        kernel: KernelModel,
        caption_kernel: KernelModel | None,
        encoders: Sequence[Encoder],
        videos: dict[str, int],
        scoring: Scoring,
    ) -> None:
        """`caption_kernel`, if it is given, scores a single caption."""
        super().__init__(scoring, videos)
        self.kernel, self.caption_kernel = kernel, caption_kernel or kernel
        self.encoders = encoders

    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Gives each word what the score loses without it (leave-one-out).

        These contributions do not add up to the score. Words after a caption's first `MAX_WORDS`
        get zero.
        """
        scores, baselines, of_tokens = [], [], []
        for captions, level in zip(videos, levels, strict=True):
            calibration = self.calibrations[level]
            kernel = self.caption_kernel if len(captions) == 1 else self.kernel
            raw = self._with_and_without_each_word(captions, kernel)
            whole, *without = calibration.scores(raw)
            scores.append(whole)
            baselines.append(calibration.scores(kernel.means)[0])
            of_tokens += [whole - score for score in without]
        no_phrases = np.zeros(len(scanned.phrase))
        return Attribution(np.array(scores), np.array(baselines), np.array(of_tokens), no_phrases)

    def _with_and_without_each_word(self, captions: list[str], kernel: KernelModel) -> Floats:
        """Returns the raw score of the whole video, then its score without each token in turn."""
        texts = list(captions)
        changed = []
        left_out = [True]
        for index, caption in enumerate(captions):
            tokens = tokenize(caption)
            texts += [caption[: token.start] + caption[token.end :] for token in tokens[:MAX_WORDS]]
            changed += [index] * len(tokens[:MAX_WORDS])
            left_out += [place < MAX_WORDS for place in range(len(tokens))]
        blocks = []
        for encoder in self.encoders:
            vectors = encoder.encode([" ".join(text.split()) for text in texts])
            whole = vectors[: len(captions)]
            without = vectors[len(captions) :]
            total = whole.sum(axis=0)
            blocks.append(np.vstack([total, total - whole[changed] + without]))
        found = kernel.predict(blocks)[:, 0]
        scores = np.full(len(left_out), found[0])
        scores[left_out] = found
        return scores
