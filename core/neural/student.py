"""Fine-tunes a small BERT on the teachers of `contextual` (distillation), in two stages.

The teachers are kernel ridge regressions on caption embeddings. Each word piece gets an attention
logit (its salience) and two values. The prediction for a window, which is a caption or a part of a
long one, is the mean of its values, weighted by the softmax of its saliences.

The first stage sees no score, and all folds share it: it learns the teachers' input vectors. The
second tunes the upper layers on one fold's teachers, and exports an 8-bit ONNX model.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from core.arrays import Floats, Ints, Mask
from core.errors import UnfittableError
from core.neural.checkpoint import Checkpoint
from core.neural.onnx_graph import write_graph
from core.neural.pretrained import DEVICE_LOCK, device, load_model, load_tokenizer
from core.progress import Progress, part_of
from core.text.windows import NO_TOKEN, Windows

SHARED_EPOCHS, EPOCHS = 4, 2
# Little data gets more epochs, until it has this many steps.
MIN_STEPS, MAX_EPOCHS = 150, 8
BATCH_PIECES = 1024
LEARNING_RATE, HEAD_LEARNING_RATE = 3e-4, 1.2e-3
# One value follows the teacher of single captions, and one that of whole videos.
VALUES = 2
# Relative to the error in the teachers' vectors, which has the weight 1.
SCORE_WEIGHT = 3.0
# Pulls a word's values towards those of the word alone. Without it, every word of a caption gets
# much the same value, and the sum explains nothing. The second value is never seen for one caption
# alone, and is left freer.
CONTEXT_PENALTIES = np.array([0.3, 0.05])
RANGE_BATCHES = 16

# Some windows, and the positions of their pieces as (windows, pieces).
Batch = tuple[Ints, Ints]


def tokenizer_json(checkpoint: Checkpoint) -> bytes:
    """Returns the model's tokenizer, as `tokenizers` saves one."""
    return str(load_tokenizer(checkpoint).backend_tokenizer.to_str()).encode()


class _Student(nn.Module):
    def __init__(self, bert: Any, dimensions: int) -> None:
        super().__init__()
        width = bert.config.hidden_size
        self.bert = bert
        self.split = len(bert.encoder.layer) // 2
        self.salience = nn.Linear(width, 1, bias=False)
        self.features = nn.Linear(width, 4 * width)
        self.values = nn.Linear(4 * width, VALUES)
        self.vectors = nn.Linear(4 * width, dimensions)
        self.values_alone = nn.Sequential(nn.Linear(width, 256), nn.GELU(), nn.Linear(256, VALUES))
        nn.init.zeros_(self.salience.weight)
        for head in (self.values, self.vectors):
            nn.init.zeros_(head.bias)
            head.weight.data *= 0.1
        bert.embeddings.word_embeddings.requires_grad_(False)

    def lower(self, ids: Tensor) -> Tensor:
        """Returns the hidden states halfway up, which the second stage leaves as they are."""
        return _through(self.bert.encoder.layer[: self.split], self.bert.embeddings(ids))

    def upper(self, hidden: Tensor, has_share: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the pieces' shares (windows, pieces, 1) and features (windows, pieces, n)."""
        hidden = _through(self.bert.encoder.layer[self.split :], hidden)
        saliences = self.salience(hidden).float().masked_fill(~has_share[..., None], -torch.inf)
        return saliences.softmax(dim=1), nn.functional.gelu(self.features(hidden)).float()


class SharedStudent:
    """The student after the first stage, with the lower layers' output for every piece."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        windows: Windows,
        vectors: Floats,
        captions: Mask,
        progress: Progress,
    ) -> None:
        """Learns `vectors`, of shape (captions, dimensions), on the marked `captions`."""
        bert = load_model(transformers.AutoModel, replace(checkpoint, precision="float32"))
        if bert.config.model_type != "bert" or bert.config.hidden_act != "gelu":
            raise UnfittableError(f"'{checkpoint.name}' is not a BERT, which contextual needs.")
        # On a CPU this attention trains twice as fast as the default one.
        bert.set_attn_implementation("eager")
        self.windows, self.precision = windows, getattr(torch, checkpoint.precision)
        with DEVICE_LOCK, torch.random.fork_rng():
            torch.manual_seed(0)
            self.student = _Student(bert, vectors.shape[1]).to(device())
            self.ids = _tensor(windows.ids)
            self.has_share = _tensor(windows.token != NO_TOKEN)
            self.vectors = _tensor((vectors / (vectors[captions].std() or 1))[windows.caption])

            def loss(batch: Batch) -> Tensor:
                hidden = self.student.lower(self.ids[batch[1]])
                shares, features = self.student.upper(hidden, self.has_share[batch[1]])
                return self._vector_errors(self.student, shares, features, batch)

            self._train(self.student, captions, SHARED_EPOCHS, loss, part_of(progress, 0, 0.9))
            self.hidden = self._lower_states()

    def tuned(self, scores: Floats, captions: Mask, progress: Progress) -> bytes:
        """Returns, in ONNX, a copy that follows `scores` (captions, 2) on the marked captions."""
        spread = float(scores[captions].std()) or 1.0
        with DEVICE_LOCK:
            student = deepcopy(self.student)
            student.bert.embeddings.requires_grad_(False)
            student.bert.encoder.layer[: student.split].requires_grad_(False)
            targets = _tensor((scores / spread)[self.windows.caption])
            penalties = _tensor(CONTEXT_PENALTIES)
            embeddings = student.bert.embeddings.word_embeddings.weight
            embeddings = embeddings / embeddings.std()

            def loss(batch: Batch) -> Tensor:
                windows, places = batch
                shares, features = student.upper(
                    self.hidden[places].float(), self.has_share[places]
                )
                values = student.values(features).float()
                errors = ((shares * values).sum(dim=1) - targets[windows]).square()
                alone = student.values_alone(embeddings[self.ids[places]])
                from_context = (shares.detach() * (values - alone).square()).sum(dim=1)
                of_scores = (SCORE_WEIGHT * errors + penalties * from_context).mean(dim=1)
                return self._vector_errors(student, shares, features, batch).add(of_scores)

            self._train(student, captions, EPOCHS, loss, progress)
            ranges = self._input_ranges(student, captions)
            weights = {name: one.cpu().numpy() for name, one in student.state_dict().items()}
        weights |= {name: spread * weights[name] for name in ("values.weight", "values.bias")}
        return write_graph(weights, ranges, student.bert.config)

    def _vector_errors(
        self, student: _Student, shares: Tensor, features: Tensor, batch: Batch
    ) -> Tensor:
        predicted: Tensor = student.vectors((shares * features).sum(dim=1))
        return (predicted - self.vectors[batch[0]]).square().mean(dim=1)

    def _batches(self, captions: Mask, rng: np.random.Generator) -> list[Batch]:
        chosen = rng.permutation(np.flatnonzero(captions[self.windows.caption]))
        batches = list(self.windows.batches(BATCH_PIECES, chosen))
        return [batches[at] for at in rng.permutation(len(batches))]

    def _train(
        self,
        student: _Student,
        captions: Mask,
        least_epochs: int,
        loss: Callable[[Batch], Tensor],
        progress: Progress,
    ) -> None:
        """Minimises the mean of each window's `loss` with AdamW, in one cycle of learning rates."""
        rng = np.random.default_rng(0)
        batches = self._batches(captions, rng)
        if not batches:
            raise UnfittableError("No training caption has a word that counts.")
        usual_size = sum(len(windows) for windows, _ in batches) / len(batches)
        epochs = min(max(least_epochs, ceil(MIN_STEPS / len(batches))), MAX_EPOCHS)
        batches += [one for _ in range(epochs - 1) for one in self._batches(captions, rng)]
        learned = {name: one for name, one in student.named_parameters() if one.requires_grad}
        body = [one for name, one in learned.items() if name.startswith("bert.")]
        heads = [one for name, one in learned.items() if not name.startswith("bert.")]
        optimiser = torch.optim.AdamW(
            [{"params": body, "lr": LEARNING_RATE}, {"params": heads, "lr": HEAD_LEARNING_RATE}],
            fused=True,
        )
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(10 * (step + 1) / steps, (steps - step) / (0.9 * steps), 1)
        )
        for step, batch in enumerate(batches, 1):
            optimiser.zero_grad()
            with self._autocast():
                total = loss(batch).sum() / usual_size
            torch.autograd.backward(total)
            nn.utils.clip_grad_norm_(learned.values(), 1)
            optimiser.step()
            schedule.step()
            progress("fine-tuning", step / steps)

    def _autocast(self) -> Any:
        is_reduced = self.precision != torch.float32
        return torch.autocast(device().type, torch.bfloat16, enabled=is_reduced)

    def _lower_states(self) -> Tensor:
        shape = len(self.ids), self.student.bert.config.hidden_size
        states = torch.empty(shape, dtype=torch.float16, device=device())
        with torch.no_grad(), self._autocast():
            for _, places in self.windows.batches(BATCH_PIECES):
                states[places] = self.student.lower(self.ids[places]).half()
        return states

    def _input_ranges(self, student: _Student, captions: Mask) -> dict[str, Floats]:
        """Measures, on a few batches, the largest magnitude of each input of each linear layer."""
        ranges: dict[str, Floats] = {}
        layers = student.named_modules()
        names: dict[nn.Module, str] = {
            one: name for name, one in layers if isinstance(one, nn.Linear)
        }

        def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            largest = inputs[0].abs().amax(dim=(0, 1)).cpu().numpy()
            ranges[names[layer]] = np.maximum(ranges.get(names[layer], 0), largest)

        for layer in names:
            layer.register_forward_pre_hook(note)
        with torch.no_grad():
            for _, places in self._batches(captions, np.random.default_rng(0))[:RANGE_BATCHES]:
                student.upper(student.lower(self.ids[places]), self.has_share[places])
        return ranges


def _through(layers: Any, hidden: Tensor) -> Tensor:
    for layer in layers:
        hidden = layer(hidden)
    return hidden


def _tensor(values: Floats | Ints | Mask) -> Tensor:
    tensor = torch.from_numpy(np.asarray(values))
    return (tensor.float() if tensor.is_floating_point() else tensor).to(device())
