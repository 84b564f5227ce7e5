"""A report as HTML, from the Jinja templates in `pages/`."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_PAGES = Environment(
    loader=PackageLoader("entityrank.report", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_html(page: str, **values: Any) -> str:
    # A lone surrogate in a user's text could be neither saved nor sent to Jupyter.
    return _PAGES.get_template(page).render(values).encode(errors="replace").decode()
