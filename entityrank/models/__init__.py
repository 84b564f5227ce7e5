"""The models that come with the package."""

from collections.abc import Iterable
from pathlib import Path

from entityrank.errors import InputError

_SHIPPED = Path(__file__).parent


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.model"))}


def find_model(name: str | Path, baselines: Iterable[str] = ()) -> Path:
    """The file of a model, given as a path or as a shipped model's name. `baselines` are for the message."""
    shipped = shipped_models()
    if Path(name).is_file():
        return Path(name)
    if str(name) in shipped:
        return shipped[str(name)]
    others = f" or a baseline ({', '.join(baselines)})" if baselines else ""
    raise InputError(f"{name} is not a model file, a shipped model ({', '.join(shipped)}){others}")
