"""Writes a fine-tuned BERT as an ONNX graph of standard operators that computes in 8-bit integers.

ONNX Runtime's own dynamic quantisation gives a whole batch one scale, so a caption's result would
depend on its neighbours. Here each token has a scale of its own.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from core.arrays import Floats

OPSET, IR_VERSION = 21, 10
LARGEST_BYTE = 127
# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 63
ZERO_POINT = np.uint8(128)

# The name of a value in the graph, or a constant.
Operand = str | NDArray[Any] | np.generic


def write_graph(
    weights: Mapping[str, Floats], input_ranges: Mapping[str, Floats], config: Any
) -> bytes:
    """Returns the model. It maps `ids` (windows, pieces) to each piece's `salience` and `values`.

    `weights` are the parameters of `core.neural.student`'s network, by their names in torch.
    `input_ranges` has, for each linear layer, the largest magnitude of each of its inputs. `config`
    is the BERT's configuration.
    """
    graph = _Graph(weights, input_ranges, config)
    hidden = graph.embeddings("ids")
    for layer in range(config.num_hidden_layers):
        hidden = graph.layer(hidden, f"bert.encoder.layer.{layer}")
    salience = graph.add("MatMul", hidden, weights["salience.weight"].T)
    salience = graph.add("Squeeze", salience, np.array([2]))
    features = graph.add("Gelu", *graph.linear(hidden, "features"))
    values = graph.add("MatMul", features, weights["values.weight"].T)
    values = graph.add("Add", values, weights["values.bias"])
    outputs = {"salience": (salience, 2), "values": (values, 3)}
    nodes = [helper.make_node("Identity", [one], [name]) for name, (one, _) in outputs.items()]
    model = helper.make_model(
        helper.make_graph(
            graph.nodes + nodes,
            "contextual",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["windows", "pieces"])],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * axes)
                for name, (_, axes) in outputs.items()
            ],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Collects nodes and constants. Each method returns the name of the value that it adds."""

    def __init__(
        self, weights: Mapping[str, Floats], input_ranges: Mapping[str, Floats], config: Any
    ) -> None:
        self.weights, self.input_ranges, self.config = weights, input_ranges, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in operands]
        result = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def embeddings(self, ids: str) -> str:
        table = self.weights["bert.embeddings.word_embeddings.weight"]
        steps, scales = _quantised(table, axis=1, largest=LARGEST_BYTE)
        words = self.add("Cast", self.add("Gather", steps, ids), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scales, ids))
        places = self.weights["bert.embeddings.position_embeddings.weight"]
        places = places + self.weights["bert.embeddings.token_type_embeddings.weight"][0]
        length = self.add("Shape", ids, start=1)
        embedded = self.add("Add", words, self.add("Slice", places, np.array([0]), length))
        return self.normalised(embedded, "bert.embeddings.LayerNorm")

    def layer(self, hidden: str, name: str) -> str:
        attended = self.attention(hidden, f"{name}.attention.self")
        hidden = self.with_residual(attended, hidden, f"{name}.attention.output")
        expanded = self.add("Gelu", *self.linear(hidden, f"{name}.intermediate.dense"))
        return self.with_residual(expanded, hidden, f"{name}.output")

    def attention(self, hidden: str, name: str) -> str:
        """Adds self-attention. It needs no mask, since a batch holds windows of one length."""
        heads, width = self.config.num_attention_heads, self.config.hidden_size
        parts = self.linear(hidden, f"{name}.query", f"{name}.key", f"{name}.value")
        query, key, value = (self.add("Reshape", one, np.array([0, 0, heads, -1])) for one in parts)
        logits = self.add(
            "MatMul",
            self.add("Transpose", query, perm=[0, 2, 1, 3]),
            self.add("Transpose", key, perm=[0, 2, 3, 1]),
        )
        shares = self.add("Softmax", self.add("Mul", logits, np.float32((width / heads) ** -0.5)))
        mixed = self.add("MatMul", shares, self.add("Transpose", value, perm=[0, 2, 1, 3]))
        by_piece = self.add("Transpose", mixed, perm=[0, 2, 1, 3])
        return self.add("Reshape", by_piece, np.array([0, 0, width]))

    def with_residual(self, inputs: str, residual: str, name: str) -> str:
        summed = self.add("Add", *self.linear(inputs, f"{name}.dense"), residual)
        return self.normalised(summed, f"{name}.LayerNorm")

    def normalised(self, inputs: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = self.config.layer_norm_eps
        return self.add("LayerNormalization", inputs, gain, bias, epsilon=epsilon)

    def linear(self, inputs: str, *names: str) -> list[str]:
        """Adds linear layers that share their inputs, which are rounded to bytes once.

        A few inputs of a BERT are far larger than the rest, and would take up the whole range. As
        in SmoothQuant, part of each input's magnitude is moved into its weights.
        """
        matrices = [self.weights[f"{name}.weight"].T for name in names]
        sizes = self.input_ranges[names[0]] / np.abs(np.hstack(matrices)).max(axis=1).clip(1e-6)
        smoothing = np.sqrt(sizes).clip(1e-2).astype(np.float32)
        smoothed = self.add("Mul", inputs, 1 / smoothing)
        largest = self.add("ReduceMax", self.add("Abs", smoothed), np.array([-1]))
        largest = self.add("Max", largest, np.float32(1e-9))
        step = np.float32(1 / LARGEST_BYTE)
        rounded = self.add("QuantizeLinear", self.add("Div", smoothed, largest), step, ZERO_POINT)
        results = []
        for name, matrix in zip(names, matrices, strict=True):
            steps, scales = _quantised(matrix * smoothing[:, None], axis=0, largest=LARGEST_WEIGHT)
            sums = self.add("MatMulInteger", rounded, steps, ZERO_POINT)
            scaled = self.add("Mul", self.add("Cast", sums, to=TensorProto.FLOAT), scales[0] * step)
            results.append(
                self.add("Add", self.add("Mul", scaled, largest), self.weights[f"{name}.bias"])
            )
        return results


def _quantised(matrix: Floats, axis: int, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Returns integers, and the scales along `axis` that turn them back into the matrix."""
    scales = (np.abs(matrix).max(axis=axis, keepdims=True) / largest).clip(1e-12)
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)
