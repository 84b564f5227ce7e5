"""The one error that means "your input", as opposed to "our bug"."""


class InputError(ValueError):
    """A file, record or argument that cannot be used. The message gives the place, cause and remedy."""
