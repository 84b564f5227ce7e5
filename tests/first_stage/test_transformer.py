"""The pretrained reader: its graph against torch's layers, its windows, its files, and the scorer."""

import json
import re
import string
import sys
from unittest import mock

import numpy as np
import pytest

from entityrank import Example, InputError
from entityrank.first_stage.transformer import download, models
from entityrank.first_stage.transformer.reader import PIECE, Logits, Transformer, load_transformer
from entityrank.ranking.transformer import TransformerScorer

pytest.importorskip("onnx")
tokenizers = pytest.importorskip("tokenizers")
safetensors = pytest.importorskip("safetensors.numpy")

WIDTH, PLACES = 32, 42
PIECES = [
    "[CLS]",
    "[SEP]",
    "[UNK]",
    *string.ascii_lowercase,
    *(f"##{each}" for each in string.ascii_lowercase),
]
PARTS = {
    "bert": (
        "encoder.layer.0.",
        "attention.self.query attention.self.key attention.self.value attention.output.dense "
        "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
    ),
    "distilbert": (
        "transformer.layer.0.",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm ffn.lin1 ffn.lin2 "
        "output_layer_norm",
    ),
}


def tiny_reader(folder, kind="bert", heads=(("qa_outputs", 2),), **config):
    """Save a model of one layer, whose pieces are letters. Give its weights, and the names of that layer's."""
    random, (prefix, parts) = np.random.default_rng(0), PARTS.get(kind, PARTS["bert"])
    layer = [prefix + part for part in parts.split()]
    tables = {"word": len(PIECES), "position": PLACES} | {
        "bert": {"token_type": 2},
        "roberta": {"token_type": 1},
    }.get(kind, {})
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(rows, WIDTH))
        for name, rows in tables.items()
    }
    for name in ("embeddings.LayerNorm", *layer, *dict(heads)):
        outputs = dict(heads).get(name, WIDTH)
        is_norm = "norm" in name.lower()
        weights[f"{name}.weight"] = random.normal(is_norm, 0.2, WIDTH if is_norm else (outputs, WIDTH))
        weights[f"{name}.bias"] = random.normal(0, 0.2, outputs)
    folder.mkdir(exist_ok=True)
    safetensors.save_file(
        {
            name if name.startswith(("qa_", "classifier")) else f"{kind}.{name}": each.astype(np.float32)
            for name, each in weights.items()
        },
        folder / "model.safetensors",
    )
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 4, "max_position_embeddings": PLACES}
    (folder / "config.json").write_text(json.dumps({"model_type": kind, **sizes, **config}))
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece({each: n for n, each in enumerate(PIECES)}))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights, layer


@pytest.fixture
def tiny(tmp_path):
    tiny_reader(tmp_path / "tiny")
    return str(tmp_path / "tiny")


def states_by_torch(kind, weights, names):
    """Of the question `q` and the text `ab c`."""
    torch = pytest.importorskip("torch")
    weights = {name: torch.tensor(each, dtype=torch.float32) for name, each in weights.items()}
    layer = torch.nn.TransformerEncoderLayer(WIDTH, 4, WIDTH, 0, "gelu", 1e-12)
    for part in ("weight", "bias"):
        own = [weights[f"{name}.{part}"] for name in names]
        state = {f"self_attn.in_proj_{part}": torch.cat(own[:3])}
        theirs = ("self_attn.out_proj", "norm1", "linear1", "linear2", "norm2")
        layer.load_state_dict(
            state | {f"{n}.{part}": w for n, w in zip(theirs, own[3:], strict=True)}, strict=False
        )
    ids = [PIECES.index(each) for each in ["[CLS]", "q", "[SEP]", "a", "##b", "c", "[SEP]"]]
    first = 2 if kind == "roberta" else 0
    states = (
        weights["embeddings.word_embeddings.weight"][ids]
        + weights["embeddings.position_embeddings.weight"][first : first + 7]
    )
    if kind != "distilbert":
        states += weights["embeddings.token_type_embeddings.weight"][[0] * 3 + [int(kind == "bert")] * 4]
    states = torch.layer_norm(
        states, [WIDTH], weights["embeddings.LayerNorm.weight"], weights["embeddings.LayerNorm.bias"]
    )
    return layer(states).detach().numpy()


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_the_graph_computes_what_torch_does(tmp_path, kind):
    weights, names = tiny_reader(tmp_path, kind)
    expected = (
        states_by_torch(kind, weights, names) @ weights["qa_outputs.weight"].T + weights["qa_outputs.bias"]
    )
    pieces, no_answer = load_transformer(str(tmp_path)).read("q", "ab c")
    assert pieces[["start", "end"]].tolist() == [(0, 1), (1, 2), (3, 4)]
    assert np.column_stack([pieces["opens"], pieces["closes"]]) == pytest.approx(expected[3:6], abs=0.08)
    assert no_answer == pytest.approx(expected[0].sum(), abs=0.1)


def test_a_cross_encoder_computes_what_torch_does(tmp_path):
    weights, names = tiny_reader(tmp_path, heads={"pooler.dense": WIDTH, "classifier": 1})
    first = states_by_torch("bert", weights, names)[0]
    pooled = np.tanh(weights["pooler.dense.weight"] @ first + weights["pooler.dense.bias"])
    (expected,) = weights["classifier.weight"] @ pooled + weights["classifier.bias"]
    cross_encoder = load_transformer(str(tmp_path), models.RERANKING)
    assert cross_encoder.relevance("q", "ab c") == pytest.approx(expected, abs=0.05)
    assert cross_encoder.relevance("q", "x " * PLACES) == cross_encoder.relevance("q", "x " * 500)


def test_a_classifier_is_no_cross_encoder(tmp_path):
    tiny_reader(tmp_path, heads={"pooler.dense": WIDTH, "classifier": 3})
    with pytest.raises(InputError, match="no single score"):
        load_transformer(str(tmp_path), models.RERANKING)


def test_an_early_roberta_has_its_tokenizer_made_from_its_byte_pairs(tmp_path):
    tiny_reader(tmp_path, "roberta")
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        load_transformer(str(tmp_path))
    pieces = ["<s>", "<pad>", "</s>", "q", "a", "b", "Ġ", "ab", "Ġab"]
    (tmp_path / "vocab.json").write_text(json.dumps({each: n for n, each in enumerate(pieces)}))
    (tmp_path / "merges.txt").write_text("a b\nĠ ab\n", "utf-8")
    reader = load_transformer(str(tmp_path))
    assert reader._tokenizer.encode("q", "b ab").ids == [0, 3, 2, 2, 5, 8, 2]
    assert reader.read("q", "b ab").pieces[["start", "end"]].tolist() == [(0, 1), (2, 4)]


@pytest.mark.parametrize("letters", [0, 1, 35, 36, 37, 54, 55, 200])
@pytest.mark.parametrize("question", ["q", "a very long question " * 9])
def test_every_piece_of_a_long_text_is_read(tiny, letters, question):
    pieces, no_answer = load_transformer(tiny).read(question, "\u200b" + "x " * letters)
    assert (
        len(pieces) == letters and pieces["opens"].all() and pieces["closes"].all() and np.isfinite(no_answer)
    )


def test_spans_are_whole_words_and_values():
    text = "It fell -5% in Oslo."
    pieces = np.array(
        [(0, 2, -9, -9), (8, 9, 0, -9), (9, 10, 5, 5), (10, 11, -9, 0), (15, 17, 4, 4), (17, 19, -9, -9)],
        PIECE,
    )
    logits = Logits(pieces, 0.0)
    assert [(text[slice(*span)], score) for span, score in logits.best_spans(text, 3).items()] == [
        ("-5%", 10),
        ("-5% in Oslo", 9),
        ("Oslo", 8),
    ]
    opens, closes = logits.edges([(15, 19), (3, 7)])
    assert (opens[0], closes[0]) == (4, -9) and opens[1] == closes[1] < -9


def test_a_changed_folder_is_converted_again(tmp_path, tiny):
    before = load_transformer(tiny)
    assert load_transformer(tiny) is before
    tiny_reader(tmp_path / "tiny", "roberta")
    assert load_transformer(tiny).read("q", "a").no_answer != before.read("q", "a").no_answer


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "t5"}, "a t5 model"),
        ({"architectures": ["BertForMaskedLM"]}, "not tuned to answer"),
        ({"hidden_act": "relu"}, "hidden_act is relu"),
        ({"num_hidden_layers": 2}, "lacks 'encoder.layer.1"),
    ],
)
def test_an_unsuitable_reader_is_refused(tmp_path, config, cause):
    tiny_reader(tmp_path, **config)
    with pytest.raises(InputError, match=cause):
        load_transformer(str(tmp_path))


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_or_missing_file_is_reported(tmp_path, file):
    tiny_reader(tmp_path)
    (tmp_path / file).write_text("[")
    with pytest.raises(InputError, match="cannot be"):
        load_transformer(str(tmp_path))
    (tmp_path / file).unlink()
    with pytest.raises(InputError, match=f"has no {file}"):
        load_transformer(str(tmp_path))


def test_a_missing_folder_or_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="it is no folder"):
        load_transformer(str(tmp_path / "absent"))
    monkeypatch.setattr(download, "_PACKAGES", ("absent-package",))
    with pytest.raises(InputError, match=r"absent-package.*entityrank\[transformer\]"):
        load_transformer("any")


def test_the_default_reader_answers_questions_blanks_and_options():
    text = "Ann Lee sold the <s> mill \ud800 in 1990.\nBob Roe bought a ship for $2.5 million."
    questions = [
        Example(text, "What did the ship cost?"),
        Example(text, "___ sold the mill."),
        Example(text, "Who bought a ship?", candidates=("Cy Poe", "Ann Lee", "Bob Roe")),
        Example(text, "What colour is the parrot?"),
    ]
    *answered, unanswerable = TransformerScorer().rank(questions)
    assert [each.answer for each in answered] == ["$2.5 million", "Ann Lee", "Bob Roe"]
    assert answered[2].candidates[-1].name == "Cy Poe"
    assert unanswerable.scores[0] < 0 < answered[0].scores[0]


def test_telemetry_is_off_before_onnx_runtime_starts(tmp_path, tiny, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text(
        "import os, unittest.mock\n"
        "variable_at_start = os.environ.get('ORT_DISABLE_TELEMETRY')\n"
        "calls = unittest.mock.Mock()\n"
        "__getattr__ = lambda name: getattr(calls, name)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    with mock.patch.dict(sys.modules):
        sys.modules.pop("onnxruntime", None)
        Transformer(download.converted(tiny, models.READING))
        stand_in = sys.modules["onnxruntime"]
    assert stand_in.variable_at_start == "1"
    assert [call[0] for call in stand_in.calls.method_calls] == [
        "disable_telemetry_events",
        "SessionOptions",
        "InferenceSession",
    ]


@pytest.mark.parametrize(
    ("name", "revision"),
    [*((name, "[0-9a-f]{40}") for name in models.REVISIONS), ("someone/reader@v2", "v2")],
)
def test_every_file_is_downloaded_at_one_revision(name, revision, tmp_path, tiny, empty_cache, monkeypatch):
    hub = mock.Mock(side_effect=lambda repository, file, revision: f"{tiny}/{file}")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", hub)
    download.converted(name, models.READING)
    assert hub.call_count == 3
    for call in hub.call_args_list:
        assert call.args[0] == name.partition("@")[0] and re.fullmatch(revision, call.kwargs["revision"])
