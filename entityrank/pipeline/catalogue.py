"""The built-in templates, components, stages and candidate finders, by name."""

from entityrank.candidates import finders
from entityrank.corpus.answer_counts import AnswerCounts
from entityrank.corpus.blank_vectors import BlankVectors
from entityrank.corpus.component import Component
from entityrank.corpus.ngrams import NgramCounts
from entityrank.corpus.slot_vectors import SlotVectors
from entityrank.corpus.type_counts import TypeCounts
from entityrank.corpus.vectors import WordVectors
from entityrank.corpus.vocabulary import Vocabulary
from entityrank.corpus.word_classes import ClassNgrams
from entityrank.first_stage import chinese_stage, mention_stage, phrase_stage, transformer_stage
from entityrank.first_stage.mention_model import MentionModel
from entityrank.first_stage.phrase_model import PhraseModel
from entityrank.first_stage.stage import Stage
from entityrank.templates import chen2016
from entityrank.templates.choice import matching as choice_matching
from entityrank.templates.choice import meaning
from entityrank.templates.cloze import (
    discourse,
    entity_types,
    language_model,
    matching,
    mention_fit,
    narrative,
    paths,
    pretrained,
    priors,
    shape,
)
from entityrank.templates.declaring import TemplateFunction
from entityrank.templates.wh.finder import EVERYDAY_PHRASES
from entityrank.templates.zh.finder import CHINESE_PHRASES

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
    mention_stage.slot_model,
    mention_stage.mention_model,
    *entity_types.TEMPLATES,
    *phrase_stage.TEMPLATES,
    transformer_stage.transformer,
    *chinese_stage.TEMPLATES,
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
        chinese_stage.ChinesePhraseModel,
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
        chinese_stage.ChinesePhraseStage,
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
