"""The templates beyond Chen's eight, against values worked out on paper."""

from math import exp, log

import numpy as np
import pytest

from entityrank import Example
from entityrank._runtime.hashes import word_hash
from entityrank.candidates.annotation import annotate
from entityrank.candidates.case import Case
from entityrank.features.cloze import alignment, discourse, language_model, matches, paths, rivalry, shape
from entityrank.features.cloze.references import references
from entityrank.features.statistics.ngrams import NgramCounts, chances
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import declaration_of, with_ranks_and_gaps
from entityrank.text.arrays import EDGE, FIRST_WORD, NAME, RARE_WORD
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

WORDS = ["bought", "acquired", "the", "long", "day", "cat"]
TERM = {word: FIRST_WORD + number for number, word in enumerate(WORDS)}


def statistics():
    """Every word has IDF 4; `bought` and `acquired` have cosine 0.8; `the long day` was seen five times."""
    hashes = np.array([word_hash(word) for word in WORDS])
    vocabulary = Vocabulary(hashes, np.full(len(WORDS) + 1, 4, np.float16), np.zeros(len(WORDS), bool))
    rows = np.zeros((len(vocabulary), 64), np.int8)
    rows[TERM["bought"], 0], rows[TERM["acquired"], :2] = 127, (102, 76)
    text = np.array([EDGE, EDGE, TERM["the"], TERM["long"], TERM["day"]] * 5 + [EDGE, EDGE, TERM["cat"]] * 5)
    ngrams = NgramCounts.of(text, len(vocabulary))
    return {"vocabulary": vocabulary, "vectors": WordVectors(rows), "ngrams": ngrams}


def case(passage, question, candidates=None):
    example = Example(passage, question, candidates=candidates, tokenized=True)
    return Case(*next(annotate([example])), statistics(), Parser(DEFAULT_PIPELINE))


def column(template, name, case):
    values = template(case)[:, declaration_of(template).columns.index(name)]
    return {candidate.name: float(value) for candidate, value in zip(case.candidates, values, strict=True)}


def close(expected):
    return pytest.approx(expected, abs=0.01)


def test_each_signal_follows_its_formula():
    found = case("@entity0 also bought @entity1 . @entity2 slept .", "@placeholder bought")
    buyer, bought, sleeper = alignment.match_features(found)[1] / alignment.FULL
    assert buyer[alignment.DIRECTIONAL] == close(exp(-2 / 12))
    assert buyer[alignment.ALIGNED] == close(exp(-1 / 3))
    assert buyer[[alignment.IN_PLACE, alignment.OPPOSITE, alignment.IN_SENTENCE]].tolist() == [0, 0, 1]
    assert bought[[alignment.DIRECTIONAL, alignment.OPPOSITE]] == close([0, exp(-1 / 12)])
    assert sleeper[[alignment.SENTENCE_BEFORE, alignment.IN_SENTENCE]].tolist() == [1, 0]
    assert buyer[alignment.SHARE] == close(exp(-2 / 12) / (exp(-2 / 12) + exp(-1 / 12) + 1 / 8))


def test_a_match_counts_less_outside_the_sentence_and_not_as_unblocked_past_another_candidate():
    found = case("@entity0 slept . @entity1 , @entity2 bought it .", "@placeholder bought")
    earlier, blocked, nearest = alignment.match_features(found)[1] / alignment.FULL
    assert earlier[alignment.DIRECTIONAL] == close(0.6 * exp(-6 / 12))
    assert (blocked[alignment.UNBLOCKED], nearest[alignment.UNBLOCKED]) == close((0, exp(-1 / 12)))


@pytest.mark.parametrize(("verb", "similarity"), [("buys", 1), ("acquired", 0.9 * 0.4 / 0.6), ("painted", 0)])
def test_soft_match_joins_forms_of_a_word_and_near_synonyms(verb, similarity):
    found = case(f"@entity0 {verb} it .", "@placeholder bought")
    assert column(matches.soft_match, "directional", found) == close({"@entity0": similarity * exp(-1 / 12)})


def test_sentence_relevance_is_the_share_of_the_question_in_the_best_sentence():
    found = case(
        "@entity0 sold ships . rain fell . @entity1 sold red ships .", "@placeholder sold red ships today"
    )
    assert column(matches.sentence_relevance, "best", found) == close({"@entity0": 0.5, "@entity1": 0.75})
    assert column(matches.sentence_relevance, "rank", found) == {"@entity0": 1, "@entity1": 0}


def test_exact_match_measures_the_shared_run():
    found = case("so we met @entity0 at noon , and met @entity1 .", "then we met @placeholder at dusk")
    assert matches.exact_match(found).tolist() == [[2, 1, 3, 12], [1, 0, 1, 4]]


def test_a_pronoun_becomes_a_reference_of_the_person_that_agrees_with_it():
    found = case("Mrs. Lee met Mr. Roe .\nThen she sang .", "XXXXX sang", ("Lee", "Roe", "Zed"))
    assert references(found).tolist() == [(0, 1, 2, 0), (1, 4, 5, 0), (0, 7, 8, 1), (2, 0, 0, -1)]
    assert column(matches.soft_match, "at_pronoun", found) == close({"Lee": exp(-1 / 12), "Roe": 0, "Zed": 0})


def test_gender_agrees_with_the_pronoun_after_the_blank():
    found = case("Mrs. Lee met Mr. Roe .", "XXXXX shook her head", ("Lee", "Roe"))
    agreement = column(discourse.gender, "agreement", found)
    assert agreement == close({"Lee": 2 / 3 / 1.1, "Roe": -2 / 3 / 1.1})


def test_prominence_and_recency():
    found = case("Ann ran .\nAnn met Bob .\nIt rained .", "XXXXX left", ("Ann", "Bob", "Cy"))
    assert column(discourse.prominence, "share", found) == close({"Ann": 2 / 3, "Bob": 1 / 3, "Cy": 0})
    assert column(discourse.prominence, "opens", found) == {"Ann": 2, "Bob": 0, "Cy": 0}
    assert column(discourse.recency, "sentences", found) == {"Ann": 1, "Bob": 1, "Cy": 3}
    assert column(discourse.recency, "names_since", found) == {"Ann": 1, "Bob": 0, "Cy": 3}
    assert column(discourse.recency, "fading_fast", found) == close({"Ann": 0.96, "Bob": 0.6, "Cy": 0})


def test_dialogue_counts_turns_back_from_the_question():
    passage = "`` Come , Cy , '' said Ann .\n`` No , '' Bob replied ."
    found = case(passage, "`` Do , '' cried XXXXX .", ("Ann", "Bob", "Cy"))
    assert column(discourse.dialogue, "turns_ago", found) == {"Ann": 2, "Bob": 1, "Cy": 30}
    assert column(discourse.dialogue, "quoted", found) == {"Ann": 0, "Bob": 0, "Cy": 1}
    assert discourse.dialogue(found)[0, -3:].tolist() == [1, 0, 1]


def test_name_and_question_shape():
    found = case("We saw Tom Reed by the mill .", "Tom XXXXX saw the mill burn", ("Reed", "mill"))
    assert column(shape.name_shape, "capital", found) == {"Reed": 1, "mill": 0}
    assert column(shape.name_shape, "after_name", found) == {"Reed": 1, "mill": 0}
    assert shape.question_shape(found) == close(np.array([[1, 4, 1, 0.8, 1, 0, 0], [1, 4, 1, 0.8, 1, 0, 3]]))


def test_company_finds_who_is_listed_with_the_questions_entity():
    found = case(
        "@entity0 and @entity1 sang . @entity1 left . @entity2 slept .", "@placeholder and @entity1 met"
    )
    assert shape.company(found) == close(np.array([[1, 0.5, 0.25, 1, 1], [0] * 5, [0] * 5]))


def test_the_passage_cache_counts_the_blanks_neighbours():
    found = case("Mr. Roe and Lee saw Mr. Roe and Mr. Fox .", "Mr. XXXXX left", ("Roe", "Lee"))
    assert column(language_model.passage_cache, "left", found) == {"Roe": 2, "Lee": 0}
    assert column(language_model.passage_cache, "left_chance", found) == close({"Roe": 2 / 3, "Lee": 0})


def test_the_language_model_prefers_what_it_has_read():
    found = case("a cat a day", "the long XXXXX", ("cat", "day"))
    alone = 6 / 51
    after_one = {"day": (5 + 60 * alone) / 65, "cat": 60 * alone / 65}
    expected = {"day": (5 + 12 * after_one["day"]) / 17, "cat": 12 * after_one["cat"] / 17}
    assert column(language_model.language_model, "left", found) == close(
        {w: log(p / alone) for w, p in expected.items()}
    )


def test_trigram_probabilities_sum_to_one():
    tables = statistics()["ngrams"].tables
    total = sum(
        chances(tables, TERM["the"], TERM["long"], word)[1] for word in range(FIRST_WORD + len(WORDS))
    )
    assert total == pytest.approx(1)


def test_names_share_one_symbol():
    terms = statistics()["vocabulary"].look_up(case("the Cat @entity7 cat yak", "___").tokens)
    assert terms["symbol"].tolist() == [TERM["the"], NAME, NAME, TERM["cat"], RARE_WORD]


def test_dependency_paths_tell_subject_from_object():
    found = case("@entity0 finally sued @entity1 .", "the firm sued @placeholder .")
    assert column(paths.dependency_paths, "same_role", found) == {"@entity0": 0, "@entity1": 1}
    assert column(paths.dependency_paths, "same_path", found) == close({"@entity0": 0, "@entity1": 0.6})


def test_ranks_and_gaps_pass_over_candidates_that_the_question_names():
    matrix = np.array([[9], [5], [3]], np.float32)
    extended = with_ranks_and_gaps(matrix, np.arange(3), np.array([0]), np.array([True, False, False]))
    assert extended.tolist() == [[9, 0, 4], [5, 0, 2], [3, 1, -2]]


def test_a_candidate_that_the_question_names_does_not_compete_for_its_words():
    found = case("@entity0 , @entity1 bought it .", "@placeholder bought @entity1")
    bought = matches.word_weights(found)[1, matches.NEAR_BLANK]
    shares = column(rivalry.competition, "share", found)
    assert shares["@entity1"] == 0 and shares["@entity0"] > bought * exp(-3 / 12) / (exp(-3 / 12) + 1 / 8)
    assert column(rivalry.competition, "sentence_share", found) == close({"@entity0": 1, "@entity1": 0})


def test_a_chain_fades_only_with_skipped_words_and_breaks_out_of_order():
    question = "@placeholder bought long day"
    weights = matches.word_weights(case("@entity0", question))[1:, matches.NEAR_BLANK]

    def chain(passage):
        return column(rivalry.word_order, "chain", case(passage, question))["@entity0"]

    assert chain("@entity0 bought long day") == close(1)
    assert chain("@entity0 cat bought long day") == close(exp(-2 / 12))
    assert chain("@entity0 day long bought") == close(weights @ np.exp(-np.array([4, 3, 2]) / 12))
    assert chain("bought long day @entity0") == 0


def test_a_description_and_a_quotation_speak_for_their_candidate():
    passage = 'cat @entity0 left . @entity1 said : " long day " . the cat bought .'
    described = column(rivalry.coreference, "described", case(passage, "@placeholder bought"))
    quoted = column(rivalry.coreference, "quoted", case(passage, "long day , @placeholder"))
    assert described == close({"@entity0": 1, "@entity1": 0})
    assert quoted["@entity1"] > 0.6 and quoted["@entity0"] == 0
