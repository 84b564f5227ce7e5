"""Find or download a pretrained model, and convert it once. No code of its own is ever run."""

import json
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from entityrank._runtime.cache import cache_folder
from entityrank._runtime.files import replacing_file
from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import log
from entityrank.errors import InputError
from entityrank.first_stage.transformer.models import REVISIONS, Task

_PACKAGES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
_FILES = _CONFIG, _TOKENIZER, _WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
_BYTE_PAIR_FILES = "vocab.json", "merges.txt"  # what an early RoBERTa has in place of a tokenizer
_LAYOUT = 1  # raise when the graph changes


class ConvertedFiles(NamedTuple):
    """A converted model. Its folder's name changes with the files that it was made from."""

    graph: Path
    tokenizer: Path
    config: Path


def converted(name: str, task: Task) -> ConvertedFiles:
    """`name` is a folder, or a model on the Hugging Face Hub, maybe as `NAME@REVISION`. It is downloaded once."""
    _require_extra(_PACKAGES)
    local = Path(name).expanduser()
    if name in REVISIONS and not local.is_dir():
        name = f"{name}@{REVISIONS[name]}"
    stamps = [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime_ns)
        for each in (*_FILES, *_BYTE_PAIR_FILES)
        if (file := local / each).is_file()
    ]
    folder = (
        cache_folder() / f"{task.noun}s" / f"{local.name[-40:]}-{text_hash(str(stamps or name))}.{_LAYOUT}"
    )
    files = ConvertedFiles(folder / "int8.onnx", folder / _TOKENIZER, folder / _CONFIG)
    if not all(map(Path.is_file, files)):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "converting.lock"):
            if not all(map(Path.is_file, files)):  # or another process was quicker
                _convert(name, task, files)
    return files


@cache
def _require_extra(packages: tuple[str, ...]) -> None:
    remedy = "install the extra: pip install 'entityrank[transformer]'"
    try:
        versions = {package: version(package) for package in packages}
    except PackageNotFoundError as error:
        raise InputError(f"a pretrained reader needs {error.name}; {remedy}") from None
    if not versions["tokenizers"].startswith("0."):
        raise InputError(
            f"a pretrained reader needs character offsets, which tokenizers {versions['tokenizers']} lacks; {remedy}"
        )


def _convert(name: str, task: Task, files: ConvertedFiles) -> None:
    from safetensors import SafetensorError

    from entityrank.first_stage.transformer.graph import check_config, quantized_graph

    try:
        config = json.loads(_located(name, _CONFIG).read_bytes())
        check_config(config, task)
        tokenizer = _tokenizer(name, config["model_type"])
        log.warning("Preparing the %s %s in %s; this happens once", task.noun, name, files.graph.parent)
        graph = quantized_graph(config, _located(name, _WEIGHTS), task)
    except (OSError, KeyError, ValueError, AttributeError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"the {task.noun} {name} cannot be used: {cause}. Name one on the Hugging Face Hub, such as "
            f"{task.example}, or a folder that holds its {', '.join(_FILES)}"
        ) from error
    with replacing_file(files.config, sources=()) as partial:
        partial.write_text(json.dumps(config))
    with replacing_file(files.tokenizer, sources=()) as partial:
        partial.write_bytes(tokenizer)
    with replacing_file(files.graph, sources=()) as partial:
        partial.write_bytes(graph)


def _tokenizer(name: str, model_type: str) -> bytes:
    from tokenizers import ByteLevelBPETokenizer, processors

    try:
        return _located(name, _TOKENIZER).read_bytes()
    except InputError as missing:
        if model_type != "roberta":
            raise
        try:
            tokenizer = ByteLevelBPETokenizer(*(str(_located(name, each)) for each in _BYTE_PAIR_FILES))
            end, start = ((each, tokenizer.token_to_id(each)) for each in ("</s>", "<s>"))
            tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=False)
        except Exception as error:  # the library raises the base class
            raise missing from error
        return tokenizer.to_str().encode()


def _located(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    if (folder := Path(name).expanduser()).is_dir():
        if not (folder / file).is_file():
            raise InputError(f"the folder has no {file}")
        return folder / file
    repository, _, revision = name.partition("@")
    try:
        return Path(hf_hub_download(repository, file, revision=revision or None))
    except Exception as error:  # the client's errors differ from release to release
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
        raise InputError(f"it is no folder, and its {file} could not be downloaded ({cause})") from error
