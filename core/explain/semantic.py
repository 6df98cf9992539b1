"""Scoring with the kernel model. Leaving a word out shows roughly what it adds."""

from collections.abc import Sequence

import numpy as np

from core.errors import require_extra
from core.explain.explanation import Phrase
from core.explain.scorer import FULL, Scorer
from core.models.calibration import Calibration
from core.models.kernel import KernelModel
from core.models.scaling import BlockScaler
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from core.text.tokens import Token
from core.text.vectors import encode_texts


class SemanticScorer(Scorer):
    exact = False

    def __init__(self, built: BuiltDataset, run: StoredRun) -> None:
        require_extra("neural", f"Scoring with '{run.name}'")
        words = run.entry.table("vocabulary")
        super().__init__(built, run, dict(zip(words["term"], words["videos"], strict=True)), FULL)
        arrays = run.entry.arrays("kernel")
        scaler = BlockScaler(arrays["centre"], arrays["gain"])
        self.model = KernelModel(scaler, arrays["support"], arrays["coefficients"], arrays["means"])

    def attribute(
        self, captions: Sequence[str], tokens: list[list[Token]], calibration: Calibration
    ) -> tuple[float, float, list[float], list[Phrase]]:
        texts, changed, offset = list(captions), [], 0
        for index, (caption, own) in enumerate(zip(captions, tokens, strict=True)):
            texts += [caption[: t.start - offset] + caption[t.end - offset :] for t in own]
            changed += [index] * len(own)
            offset += len(caption) + 1
        blocks = []
        for encoder in self.run.facts["encoders"]:
            vectors = encode_texts(encoder, [" ".join(text.split()) for text in texts])
            whole, without = vectors[: len(captions)], vectors[len(captions) :]
            total = whole.sum(axis=0)
            blocks.append(np.vstack([total, total - whole[changed] + without]))
        scores = calibration.scores(self.model.predict(blocks)[:, 0])
        baseline = float(calibration.scores(self.model.means)[0])
        return float(scores[0]), baseline, (scores[0] - scores[1:]).tolist(), []
