"""Find, fetch and load spaCy pipelines."""

import asyncio
import importlib.util
import json
import re
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b, file_digest
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from entityrank._runtime.cache import cache_folder
from entityrank._runtime.progress import log
from entityrank.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

DEFAULT_PIPELINE = "en_core_web_md"
_SPACY_SERIES, _PIPELINE_VERSION = "3.8", "3.8.0"
# conda-forge's build, and its SHA-256, of each pipeline that a shipped model learnt from.
_BUILDS = {
    "en_core_web_md": ("pyhd8ed1ab_0", "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"),
    "zh_core_web_md": ("pyhd8ed1ab_0", "1e1cc99fc58253da68d28392f4ace6ab09cc94db648eef3f6905b17e29ac8017"),
}
_OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_(core|dep|ent)_[a-z]+_(sm|md|lg)")
_USUAL_COMPONENTS = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"]
_MOST_WORDS = 300_000  # spaCy never forgets a word, so a pipeline that has met more is loaded afresh
_QUERY_SECONDS, _DOWNLOAD_SECONDS = 60, 900

_one_thread = threading.RLock()  # the others then find the pipeline fetched or loaded
_loaded: dict[str, "Language"] = {}


@cache
def locate_pipeline(name: str = DEFAULT_PIPELINE) -> Path:
    """The folder of a pipeline, given as a folder, an installed package, or an official name to fetch."""
    if (Path(name) / "config.cfg").is_file():
        return Path(name)
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    if spec and spec.origin:
        package = Path(spec.origin).parent
    elif _OFFICIAL_NAME.fullmatch(name):
        download = cache_folder() / "pipelines" / f"{name}-{_SPACY_SERIES}"
        with _one_thread:
            if not download.exists():
                _fetch(name, download)
        package = download / "site-packages" / name
    else:
        package = None
    if package and (config := next(package.glob("*/config.cfg"), None)):
        return config.parent
    raise InputError(
        f"{name!r} is not a spaCy pipeline; give an installed one, a folder, or a name like {DEFAULT_PIPELINE}"
    )


def describe_pipeline(name: str) -> str:
    """An official package's name and version, as in `en_core_web_md-3.8.0`.

    Any other pipeline may have changed under the same name, so `+` and a digest of its files follow.
    """
    with _reading_pipeline(name) as folder:
        return _describe(folder, _is_official(name), (folder / "meta.json").stat().st_mtime_ns)


def _is_official(name: str) -> bool:
    return bool(_OFFICIAL_NAME.fullmatch(name)) and locate_pipeline(name) != Path(name)


@cache
def _describe(folder: Path, is_official: bool, _saved: int) -> str:
    meta = json.loads((folder / "meta.json").read_bytes())
    label = f"{meta['lang']}_{meta['name']}-{meta['version']}"
    if is_official:
        return label
    digest = blake2b(digest_size=8)
    for part in ("config.cfg", "tokenizer", "vocab", *meta.get("components", ())):
        for path in filter(Path.is_file, [folder / part, *sorted((folder / part).rglob("*"))]):
            with path.open("rb") as file:
                digest.update(file_digest(file, "sha1").digest())
    return f"{label}+{digest.hexdigest()}"


def is_same_pipeline(one: str, other: str) -> bool:
    """Compare two descriptions as far as both go: files of format version 1 have no digest."""
    return one == other or one.startswith(f"{other}+") or other.startswith(f"{one}+")


def load_pipeline(name: str = DEFAULT_PIPELINE) -> "Language":
    """One copy for the whole process. Each use disables the components that it does not need."""
    key = describe_pipeline(name)
    with _one_thread:
        if key not in _loaded or len(_loaded[key].vocab) > _MOST_WORDS:
            _loaded[key] = _load(name)
        return _loaded[key]


def run_pipeline(
    nlp: "Language", texts: Iterable[Any], without: Collection[str], batch_size: int
) -> Iterator["Doc"]:
    """Leave out these components, and any shared encoder that only they listen to."""
    used = set(nlp.pipe_names).difference(without)
    idle = [
        name
        for name, component in nlp.pipeline
        if name in without or used.isdisjoint(getattr(component, "listening_components", None) or [name])
    ]
    return nlp.pipe(texts, batch_size=batch_size, disable=idle)


def has_usual_components(name: str) -> bool:
    """Whether tags and parses come from networks, and word classes and lemmas from spaCy's own rules after them."""
    return _is_official(name) and _components(name) == _USUAL_COMPONENTS


def load_segmenter(name: str) -> "Language":
    """A new copy of a pipeline's tokeniser alone."""
    return _load(name, *_components(name), "vocab")


def load_vocabulary(name: str) -> "Vocab":
    return load_pipeline(name).vocab


def _load(name: str, *exclude: str) -> "Language":
    import spacy

    with _reading_pipeline(name) as folder:
        # Reading the spellings of all words that have vectors is half of loading. Built-in components need only labels.
        nlp = spacy.load(folder, exclude=[*exclude, *["strings"] * _is_official(name)])
    for label in chain.from_iterable(nlp.pipe_labels.values()):
        nlp.vocab.strings.add(label)
    if hasattr(nlp.tokenizer, "max_cache_size"):  # or it forgets how it split all but its first 10,000 words
        nlp.tokenizer.max_cache_size = _MOST_WORDS
    _multiply_with_numpy(nlp)
    return nlp


def _multiply_with_numpy(nlp: "Language") -> None:
    """NumPy's BLAS is up to twice as quick as the BLIS that thinc bundles."""
    from thinc.api import Model, NumpyOps

    ops = NumpyOps(use_blis=False)
    for model in (getattr(component, "model", None) for _, component in nlp.components):
        for layer in model.walk() if isinstance(model, Model) else ():
            if type(layer.ops) is NumpyOps:
                layer.ops = ops


@cache
def _components(name: str) -> list[str]:
    import spacy

    with _reading_pipeline(name) as folder:
        return list(spacy.util.load_config(folder / "config.cfg")["nlp"]["pipeline"])


@contextmanager
def _reading_pipeline(name: str) -> Iterator[Path]:
    folder = locate_pipeline(name)
    try:
        yield folder
    except ImportError as error:
        extra = "; install the extra: pip install 'entityrank[zh]'" if "pkuseg" in str(error) else ""
        raise InputError(
            f"the spaCy pipeline {name} needs a package that is missing ({error}){extra}"
        ) from error
    except (OSError, KeyError, ValueError) as error:
        raise InputError(
            f"the spaCy pipeline in {folder} cannot be loaded ({error}); install it again, or choose another"
        ) from error


def _fetch(name: str, destination: Path) -> None:
    from concurrent.futures import ThreadPoolExecutor

    log.warning("Fetching the spaCy pipeline %s from conda-forge into %s", name, destination.parent)
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch, ThreadPoolExecutor(1) as thread:
            unpacked = Path(scratch) / name
            # A thread of its own, because a notebook's thread already runs an event loop.
            thread.submit(asyncio.run, _download(name, unpacked)).result()
            with suppress(OSError):  # another process was quicker
                unpacked.rename(destination)
    except Exception as error:
        cause = "the server took too long" if isinstance(error, TimeoutError) else error
        raise InputError(
            f"the spaCy pipeline {name} is not installed and could not be fetched ({cause}); install it with "
            f"`python -m spacy download {name}`. Offline, `pip install` its wheel from "
            "github.com/explosion/spacy-models/releases, or give its folder with --pipeline"
        ) from error


async def _download(name: str, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    build, checksum = _BUILDS.get(name, ("*", ""))
    package = f"spacy-model-{name} =={_PIPELINE_VERSION} {build}"
    async with asyncio.timeout(_QUERY_SECONDS):
        found = await Gateway().query(["conda-forge"], ["noarch"], [package], recursive=False)
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError(f"conda-forge has no {package}")
    newest = max(records, key=lambda record: record.build_number)
    async with asyncio.timeout(_DOWNLOAD_SECONDS):
        downloaded, _ = await download_and_extract(Client(), newest.url, folder)
    if downloaded != (
        bytes.fromhex(checksum) or newest.sha256
    ):  # rattler's own `expected_sha` checks nothing
        raise ValueError(f"{newest.file_name} has the wrong checksum")
