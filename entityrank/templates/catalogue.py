"""The built-in templates and statistics, by name."""

from entityrank.templates import (
    context,
    discourse,
    kinds,
    language_model,
    matching,
    occurrence,
    paths,
    pretrained,
    priors,
    scoring,
    shape,
    syntax,
)
from entityrank.templates.choice import matching as choice_matching
from entityrank.templates.choice import meaning
from entityrank.templates.declaring import TemplateFunction
from entityrank.templates.learnt.answer_counts import AnswerCounts
from entityrank.templates.learnt.blank_vectors import BlankVectors
from entityrank.templates.learnt.kind_counts import KindCounts
from entityrank.templates.learnt.mention_model import MentionModel
from entityrank.templates.learnt.ngrams import NgramCounts
from entityrank.templates.learnt.vectors import WordVectors
from entityrank.templates.learnt.vocabulary import Vocabulary
from entityrank.templates.learnt.word_classes import ClassNgrams
from entityrank.templates.statistic import Statistic
from entityrank.templates.wh import columns as wh_columns
from entityrank.templates.wh.phrase_model import PhraseModel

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
    language_model.class_language_model,
    scoring.slot_model,
    scoring.mention_model,
    *kinds.TEMPLATES,
    *wh_columns.TEMPLATES,
    choice_matching.sliding_window,
    choice_matching.option_windows,
    choice_matching.option_sentences,
    choice_matching.option_distance,
    choice_matching.option_phrase,
    meaning.negation,
    meaning.option_numbers,
    meaning.option_topic,
    meaning.option_rivals,
    meaning.question_kind,
    priors.answer_prior,
    priors.blank_distance,
    priors.shared_letters,
    pretrained.vector_fit,
]
TEMPLATES = {function.__name__: function for function in _FUNCTIONS}
STATISTICS: dict[str, type[Statistic]] = {
    kind.name: kind
    for kind in (
        Vocabulary,
        WordVectors,
        NgramCounts,
        MentionModel,
        KindCounts,
        PhraseModel,
        ClassNgrams,
        AnswerCounts,
        BlankVectors,
    )
}
