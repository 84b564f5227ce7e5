"""The built-in finders, components, stages and templates, by name. Each is imported when it is first used."""

from collections import UserDict
from pkgutil import resolve_name
from typing import TypeVar

from entityrank.candidates.finders import Finder
from entityrank.features.stage import Stage
from entityrank.features.statistics.component import Component
from entityrank.features.template import TemplateFunction

Entry = TypeVar("Entry")


class Registry(UserDict[str, Entry]):
    """An entry may be given as `module:attribute`, within this package."""

    def __init__(self, paths: dict[str, str]) -> None:
        self.data = paths  # type: ignore[assignment]

    def __getitem__(self, name: str) -> Entry:
        if isinstance(path := self.data[name], str):
            self.data[name] = resolve_name(f"entityrank.{path}")
        return self.data[name]


FINDERS = Registry[Finder](
    {
        "names": "candidates.finders:NAMES",
        "entities": "candidates.entities:ENTITIES",
        "phrases": "candidates.phrases:PHRASES",
        "phrases.v2": "candidates.everyday:EVERYDAY_PHRASES",
        "phrases.v3": "candidates.paraphrases:PARAPHRASED_PHRASES",
        "zh-phrases": "candidates.chinese:CHINESE_PHRASES",
        "words": "candidates.finders:WORDS",
        "prose": "candidates.prose:PROSE",
        "fields": "candidates.fields:FIELD_VALUES",
    }
)
COMPONENTS = Registry[type[Component]](
    {
        "vocabulary": "features.statistics.vocabulary:Vocabulary",
        "vectors": "features.statistics.word_vectors:WordVectors",
        "ngrams": "features.statistics.ngrams:NgramCounts",
        "class_ngrams": "features.statistics.ngrams:ClassNgrams",
        "kinds": "features.statistics.type_counts:TypeCounts",
        "answers": "features.statistics.answer_counts:AnswerCounts",
        "blank_vectors": "features.statistics.blank_vectors:BlankVectors",
        "slot_vectors": "features.statistics.slot_vectors:SlotVectors",
        "given": "features.given:GivenNumbers",
        "mentions": "first_stage.mention.model:MentionModel",
        "phrases": "first_stage.phrase.model:PhraseModel",
        "zh-phrases": "first_stage.phrase.chinese:ChinesePhraseModel",
        "fields": "first_stage.field.model:FieldModel",
    }
)
STAGES = Registry[type[Stage]](
    {
        "mention_model": "first_stage.mention.model:MentionStage",
        "phrase_model": "first_stage.phrase.model:PhraseStage",
        "zh_phrase_model": "first_stage.phrase.chinese:ChinesePhraseStage",
        "transformer_relevance": "first_stage.transformer.stages:RelevanceStage",
        "transformer": "first_stage.transformer.stages:TransformerStage",
        "transformer_check": "first_stage.transformer.stages:CheckStage",
    }
)
DEFAULT_STAGE = "mention_model"

# The template `dependency.v2` is the function `dependency_v2`.
_TEMPLATES_BY_MODULE = {
    "features.chen2016": "in_passage in_question frequency position ngram word_distance cooccurrence dependency "
    "cooccurrence.v2 dependency.v2",
    "features.given": "given",
    "features.anchors": "anchor_distance anchor_syntax anchor_salience anchor_binding anchor_context",
    "features.cloze.matches": "soft_match sentence_relevance exact_match",
    "features.cloze.rivalry": "competition word_order coreference",
    "features.cloze.paths": "dependency_paths",
    "features.cloze.discourse": "prominence recency dialogue gender",
    "features.cloze.shape": "name_shape question_shape company",
    "features.cloze.language_model": "passage_cache language_model class_language_model",
    "features.cloze.entity_types": "entity_kind kind_fit name_words",
    "features.cloze.priors": "answer_prior blank_distance shared_letters vector_fit",
    "features.cloze.mention_fit": "partial_match best_mention slot_affinity",
    "features.cloze.narrative": "part_of_speech story_role turn_taking name_gender",
    "features.cloze.mention_scores": "slot_model mention_model",
    "features.wh.templates": "answer_type phrase_shape phrase_sentence phrase_match phrase_syntax "
    "phrase_context value_type type_fit phrase_contrast phrase_support phrase_model",
    "features.wh.pretrained": "transformer_relevance transformer transformer_check",
    "features.zh.templates": "zh_classes zh_nearness zh_alignment zh_sentence zh_shape zh_phrase_model",
    "features.choice.matches": "sliding_window option_windows option_sentences option_distance option_phrase",
    "features.choice.meaning": "negation option_numbers option_topic option_rivals question_kind",
    "features.fields.templates": "field_words field_meaning field_shape field_type field_neighbours field_layout "
    "field_position field_repetition field_syntax field_heading field_prior field_model field_rivals",
}
TEMPLATES = Registry[TemplateFunction](
    {
        name: f"{module}:{name.replace('.', '_')}"
        for module, names in _TEMPLATES_BY_MODULE.items()
        for name in names.split()
    }
)
