"""The built-in templates and statistics, by name."""

from entityrank.templates import (
    context,
    discourse,
    language_model,
    matching,
    occurrence,
    paths,
    scoring,
    shape,
    syntax,
)
from entityrank.templates.declaring import TemplateFunction
from entityrank.templates.learnt.mention_model import MentionModel
from entityrank.templates.learnt.ngrams import NgramCounts
from entityrank.templates.learnt.vectors import WordVectors
from entityrank.templates.learnt.vocabulary import Vocabulary
from entityrank.templates.statistic import Statistic

_FUNCTIONS: list[TemplateFunction] = [
    occurrence.in_passage,
    occurrence.in_question,
    occurrence.frequency,
    occurrence.position,
    context.ngram,
    context.word_distance,
    syntax.cooccurrence,
    syntax.dependency,
    matching.soft_match,
    matching.sentence_relevance,
    matching.exact_match,
    paths.dependency_paths,
    discourse.prominence,
    discourse.recency,
    discourse.dialogue,
    discourse.gender,
    shape.name_shape,
    shape.question_shape,
    shape.company,
    language_model.passage_cache,
    language_model.language_model,
    scoring.slot_model,
    scoring.mention_model,
]
TEMPLATES = {function.__name__: function for function in _FUNCTIONS}
STATISTICS: dict[str, type[Statistic]] = {
    kind.name: kind for kind in (Vocabulary, WordVectors, NgramCounts, MentionModel)
}
