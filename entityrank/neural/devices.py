"""Where a reader runs."""

import torch

from entityrank.errors import InputError


def choose_device(name: str) -> torch.device:
    """`auto` is the first of cuda, mps and cpu that there is."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind in present if present[kind]))
    if name not in present:
        raise InputError(f"{name!r} is not a device; choose from auto, cpu, cuda, mps")
    if not present[name]:
        raise InputError(f"torch finds no {name} device here; choose the device cpu or auto")
    return torch.device(name)
