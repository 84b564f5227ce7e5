"""From the weights of a BERT-like reader or cross-encoder to an int8 ONNX graph, without torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from entityrank.errors import InputError
from entityrank.first_stage.transformer.models import READING, Task

_RUNTIME = "com.microsoft"  # ONNX Runtime's fused operators
# Weights keep to 7 bits of their 8, since a processor without VNNI adds two products in 16 bits, and saturates.
_GREATEST_WEIGHT = 63


class _Names(NamedTuple):
    """What an architecture calls the parts of its layer number `{}`."""

    query: str
    key: str
    value: str
    attended: str
    attended_norm: str
    expanded: str
    output: str
    output_norm: str


_BERT = _Names(
    *(f"encoder.layer.{{}}.attention.{part}" for part in ("self.query", "self.key", "self.value")),
    *(f"encoder.layer.{{}}.attention.output.{part}" for part in ("dense", "LayerNorm")),
    *(f"encoder.layer.{{}}.{part}" for part in ("intermediate.dense", "output.dense", "output.LayerNorm")),
)
_DISTILBERT = _Names(
    *(f"transformer.layer.{{}}.attention.{part}_lin" for part in ("q", "k", "v", "out")),
    *(f"transformer.layer.{{}}.{p}" for p in ("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm")),
)
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_ARCHITECTURES = {"bert": _BERT, "distilbert": _DISTILBERT, "electra": _BERT} | dict.fromkeys(
    _ROBERTAS, _BERT
)


def check_config(config: Mapping[str, Any], task: Task) -> None:
    """Refuse what the graph would compute wrongly, before its weights are downloaded."""
    if config.get("model_type") not in _ARCHITECTURES:
        raise InputError(f"it is a {config.get('model_type')} model, not one of {', '.join(_ARCHITECTURES)}")
    if not any(name.endswith(task.head) for name in config.get("architectures") or [task.head]):
        raise InputError(f"it is a {config['architectures'][0]}, which is not tuned to {task.purpose}")
    for key, usual in {
        "hidden_act": "gelu",
        "activation": "gelu",
        "position_embedding_type": "absolute",
    }.items():
        if config.get(key, usual) != usual:
            raise InputError(f"its {key} is {config[key]}, and only {usual} is supported")


class _Graph:
    def __init__(self, weights: Mapping[str, np.ndarray], epsilon: float) -> None:
        self.weights, self._epsilon = weights, epsilon
        self.nodes, self.constants = list[Any](), list[Any]()

    def apply(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def embed(self, ids: str, table: np.ndarray) -> str:
        return self.apply("Cast", self.apply("Gather", table.astype(np.float16), ids), to=TensorProto.FLOAT)

    def normalize(self, states: str, name: str) -> str:
        return self.apply("LayerNormalization", states, *self.parameters(name), epsilon=self._epsilon)

    def linear(self, states: str, name: str) -> str:
        """Each output has a scale of its own. The states are quantised as they come."""
        weight, bias = self.parameters(name)
        scales = np.abs(weight).max(axis=1).clip(1e-12) / np.float32(_GREATEST_WEIGHT)
        rounded = np.round(weight.T / scales).astype(np.int8)
        return self.apply("DynamicQuantizeMatMul", states, rounded, scales, "", bias, domain=_RUNTIME)

    def exact_linear(self, states: str, name: str) -> str:
        weight, bias = self.parameters(name)
        return self.apply("Add", self.apply("MatMul", states, weight.T), bias)

    def parameters(self, name: str) -> list[np.ndarray]:
        return [self.weights[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def quantized_graph(config: Mapping[str, Any], weights_file: Path, task: Task) -> bytes:
    """The graph takes one window's `ids`, `types` and `places`.

    A reader's gives each piece's start and end logits, and a cross-encoder's one logit for the whole.
    """
    kind = config["model_type"]
    prefix = "roberta." if kind in _ROBERTAS else f"{kind}."
    weights = {
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in load_file(weights_file).items()
    }
    graph = _Graph(weights, float(config.get("layer_norm_eps", 1e-12)))
    states = _embedded(graph, config.get("pad_token_id", 1) + 1 if kind in _ROBERTAS else 0)
    for layer in range(config.get("n_layers") or config["num_hidden_layers"]):
        names = _Names(*(name.format(layer) for name in _ARCHITECTURES[kind]))
        states = _layer(graph, states, names, config.get("n_heads") or config["num_attention_heads"])
    logits = graph.exact_linear(states, "qa_outputs") if task is READING else _relevance(graph, states)
    inputs = [
        helper.make_tensor_value_info(n, TensorProto.INT64, [1, "pieces"]) for n in ("ids", "types", "places")
    ]
    outputs = [helper.make_tensor_value_info(logits, TensorProto.FLOAT, [1, "rows", "logits"])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "reader", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    ).SerializeToString()


def _relevance(graph: _Graph, states: str) -> str:
    """BERT's classifier, which reads the first piece."""
    if len(graph.weights["classifier.bias"]) != 1:
        raise InputError("it sorts texts into classes, and gives no single score")
    first = graph.apply("Gather", states, np.zeros(1, np.int64), axis=1)
    return graph.exact_linear(graph.apply("Tanh", graph.exact_linear(first, "pooler.dense")), "classifier")


def _embedded(graph: _Graph, first_place: int) -> str:
    words, places, types = (
        f"embeddings.{each}_embeddings.weight" for each in ("word", "position", "token_type")
    )
    states = graph.apply(
        "Add",
        graph.embed("ids", graph.weights[words]),
        graph.embed("places", graph.weights[places][first_place:]),
    )
    if types in graph.weights:
        # RoBERTa has one row, which serves for both question and passage.
        states = graph.apply(
            "Add",
            states,
            graph.embed("types", graph.weights[types][[0, min(1, len(graph.weights[types]) - 1)]]),
        )
    states = graph.normalize(states, "embeddings.LayerNorm")
    return (
        graph.linear(states, "embeddings_project") if "embeddings_project.weight" in graph.weights else states
    )


def _layer(graph: _Graph, states: str, names: _Names, heads: int) -> str:
    projected = [graph.linear(states, name) for name in (names.query, names.key, names.value)]
    attended = graph.apply("MultiHeadAttention", *projected, num_heads=heads, domain=_RUNTIME)
    states = graph.normalize(
        graph.apply("Add", graph.linear(attended, names.attended), states), names.attended_norm
    )
    expanded = graph.apply("Gelu", graph.linear(states, names.expanded), domain=_RUNTIME)
    return graph.normalize(
        graph.apply("Add", graph.linear(expanded, names.output), states), names.output_norm
    )
