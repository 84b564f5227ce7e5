"""Answer a question about a text by ranking the text's entities."""

from lazy_loader import attach_stub

# `__init__.pyi` lists the public names. Each is imported on first use, so that `--help` need not wait for spaCy.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
