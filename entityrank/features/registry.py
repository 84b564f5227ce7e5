"""The built-in templates, components, stages and candidate finders, by name."""

from entityrank.candidates import finders
from entityrank.features import chen2016
from entityrank.features.choice import matches as choice_matches
from entityrank.features.choice import meaning
from entityrank.features.cloze import (
    discourse,
    entity_types,
    language_model,
    matches,
    mention_fit,
    narrative,
    paths,
    priors,
    shape,
)
from entityrank.features.stage import Stage
from entityrank.features.statistics.answer_counts import AnswerCounts
from entityrank.features.statistics.blank_vectors import BlankVectors
from entityrank.features.statistics.component import Component
from entityrank.features.statistics.ngrams import ClassNgrams, NgramCounts
from entityrank.features.statistics.slot_vectors import SlotVectors
from entityrank.features.statistics.type_counts import TypeCounts
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import TemplateFunction
from entityrank.features.wh.finder import EVERYDAY_PHRASES
from entityrank.features.zh.finder import CHINESE_PHRASES
from entityrank.first_stage.mention import stage as mention_stage
from entityrank.first_stage.mention.model import MentionModel
from entityrank.first_stage.phrase import chinese
from entityrank.first_stage.phrase import stage as phrase_stage
from entityrank.first_stage.phrase.model import PhraseModel
from entityrank.first_stage.transformer import stage as transformer_stage

_FUNCTIONS: list[TemplateFunction] = [
    chen2016.in_passage,
    chen2016.in_question,
    chen2016.frequency,
    chen2016.position,
    chen2016.ngram,
    chen2016.word_distance,
    chen2016.cooccurrence,
    chen2016.dependency,
    chen2016.cooccurrence_v2,
    chen2016.dependency_v2,
    matches.soft_match,
    matches.sentence_relevance,
    matches.exact_match,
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
    mention_stage.slot_model,
    mention_stage.mention_model,
    *entity_types.TEMPLATES,
    *phrase_stage.TEMPLATES,
    transformer_stage.transformer,
    *chinese.TEMPLATES,
    choice_matches.sliding_window,
    choice_matches.option_windows,
    choice_matches.option_sentences,
    choice_matches.option_distance,
    choice_matches.option_phrase,
    meaning.negation,
    meaning.option_numbers,
    meaning.option_topic,
    meaning.option_rivals,
    meaning.question_kind,
    priors.answer_prior,
    priors.blank_distance,
    priors.shared_letters,
    priors.vector_fit,
    mention_fit.partial_match,
    mention_fit.best_mention,
    mention_fit.slot_affinity,
    narrative.part_of_speech,
    narrative.story_role,
    narrative.turn_taking,
    narrative.name_gender,
]
TEMPLATES = {function.__name__: function for function in _FUNCTIONS}
COMPONENTS: dict[str, type[Component]] = {
    each.name: each
    for each in (
        Vocabulary,
        WordVectors,
        NgramCounts,
        MentionModel,
        TypeCounts,
        PhraseModel,
        chinese.ChinesePhraseModel,
        ClassNgrams,
        AnswerCounts,
        BlankVectors,
        SlotVectors,
    )
}
STAGES: dict[str, type[Stage]] = {
    each.name: each
    for each in (
        mention_stage.MentionStage,
        phrase_stage.PhraseStage,
        transformer_stage.TransformerStage,
        chinese.ChinesePhraseStage,
    )
}
DEFAULT_STAGE = mention_stage.MentionStage.name
FINDERS = {
    "names": finders.NAMES,
    "entities": finders.ENTITIES,
    "phrases": finders.PHRASES,
    "phrases.v2": EVERYDAY_PHRASES,
    "zh-phrases": CHINESE_PHRASES,
    "words": finders.WORDS,
    "prose": finders.PROSE,
}
