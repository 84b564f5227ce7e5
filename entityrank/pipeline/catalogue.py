"""The built-in templates and statistics, by name."""

from entityrank.corpus.answer_counts import AnswerCounts
from entityrank.corpus.blank_vectors import BlankVectors
from entityrank.corpus.component import Component
from entityrank.corpus.ngrams import NgramCounts
from entityrank.corpus.type_counts import KindCounts
from entityrank.corpus.vectors import WordVectors
from entityrank.corpus.vocabulary import Vocabulary
from entityrank.corpus.word_classes import ClassNgrams
from entityrank.first_stage import mention_templates, phrase_templates
from entityrank.first_stage.mention_model import MentionModel
from entityrank.first_stage.phrase_model import PhraseModel
from entityrank.templates import context, occurrence, syntax
from entityrank.templates.choice import matching as choice_matching
from entityrank.templates.choice import meaning
from entityrank.templates.cloze import (
    discourse,
    entity_types,
    language_model,
    matching,
    paths,
    pretrained,
    priors,
    shape,
)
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
    mention_templates.slot_model,
    mention_templates.mention_model,
    *entity_types.TEMPLATES,
    *phrase_templates.TEMPLATES,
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
COMPONENTS: dict[str, type[Component]] = {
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
