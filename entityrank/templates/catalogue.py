"""The built-in templates and statistics, by name."""

from entityrank.templates import context, occurrence, syntax
from entityrank.templates.declaring import TemplateFunction

_FUNCTIONS: list[TemplateFunction] = [
    occurrence.in_passage,
    occurrence.in_question,
    occurrence.frequency,
    occurrence.position,
    context.ngram,
    context.word_distance,
    syntax.cooccurrence,
    syntax.dependency,
]
TEMPLATES = {function.__name__: function for function in _FUNCTIONS}
STATISTICS: dict = {}
