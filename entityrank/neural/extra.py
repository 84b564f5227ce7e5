"""The check for the optional packages that the readers need."""

from importlib.util import find_spec

from entityrank.errors import InputError


def require_torch() -> None:
    if missing := [name for name in ("torch", "safetensors") if find_spec(name) is None]:
        raise InputError(
            f"neural readers need {' and '.join(missing)}; install the extra: pip install 'entityrank[neural]'"
        )
