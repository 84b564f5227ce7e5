"""Find, fetch and load spaCy pipelines."""

import asyncio
import importlib.util
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from entityrank.errors import InputError
from entityrank.progress import log
from entityrank.storage.caches import cache_folder

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.vocab import Vocab

DEFAULT_PIPELINE = "en_core_web_md"
_SPACY_SERIES = "3.8"
_OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_(core|dep|ent)_[a-z]+_(sm|md|lg)")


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


@cache
def describe_pipeline(name: str) -> str:
    """The pipeline's own name and version, as in `en_core_web_md-3.8.0`."""
    with _reading_pipeline(name) as folder:
        meta = json.loads((folder / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']}-{meta['version']}"


@cache
def load_pipeline(name: str = DEFAULT_PIPELINE, exclude: tuple[str, ...] = ()) -> "Language":
    import spacy

    with _reading_pipeline(name) as folder:
        return spacy.load(folder, exclude=exclude)


def load_segmenter(name: str) -> "Language":
    """A pipeline's tokeniser alone."""
    return _load_without_components(name, "vocab")


@cache
def load_vocabulary(name: str) -> "Vocab":
    """A pipeline's words and vectors alone."""
    return _load_without_components(name, "tokenizer").vocab


def _load_without_components(name: str, *others: str) -> "Language":
    import spacy

    with _reading_pipeline(name) as folder:
        components = spacy.util.load_config(folder / "config.cfg")["nlp"]["pipeline"]
        return spacy.load(folder, exclude=[*components, *others])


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
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch, ThreadPoolExecutor(1) as thread:
        unpacked = Path(scratch) / name
        try:
            # A thread of its own, because a notebook's thread already runs an event loop.
            thread.submit(asyncio.run, _download(name, unpacked)).result()
        except Exception as error:
            raise InputError(
                f"the spaCy pipeline {name} is not installed and could not be fetched ({error}); "
                f"install it with `python -m spacy download {name}`, or give its folder with --pipeline"
            ) from error
        if not destination.exists():
            unpacked.rename(destination)


async def _download(name: str, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    package = f"spacy-model-{name} {_SPACY_SERIES}.*"
    found = await Gateway().query(["conda-forge"], ["noarch"], [package], recursive=False)
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError(f"conda-forge has no {package}")
    newest = max(records, key=lambda record: (record.version, record.build_number))
    await download_and_extract(Client(), newest.url, folder, newest.sha256)
