"""What the first stage cannot see: which rival has the question's words, their order, and a thing's other names."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.cloze.alignment import DIRECTIONAL, FULL, OPPOSITE, match_features, matches
from entityrank.features.cloze.matches import BY_IDF, NEAR_BLANK, word_weights
from entityrank.features.cloze.references import is_speaker, references
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Bools, Floats, Ints, Mentions, Tokens

_LOOK_BACK = 12  # matches
_FADING = np.exp(-np.arange(128) / 12).astype(np.float32)


@template(["share", "won", "usually", "sentence_share"], needs=[WordVectors])
def competition(case: Case) -> Floats:
    """Among the rivals, which are the candidates that the question does not name: its share of each question word,
    the words that it is nearest to, its mean match over its mentions, and its share of its best sentence's match."""
    is_rival = np.ones(case.size + 1, np.bool_)
    is_rival[case.asked["candidate"]] = False
    weights, owners = _weights(case, NEAR_BLANK), np.ascontiguousarray(references(case)["candidate"])
    sentences, rival = case.mentions["sentence"], is_rival[case.mentions["candidate"]]
    overlaps = _sentence_overlaps(case)
    shared = overlaps[sentences] * rival / np.bincount(sentences, rival, len(overlaps)).clip(1)[sentences]
    return np.column_stack([_compete(match_features(case), owners, is_rival, weights), case.best(shared)])


@template(["chain", "weaker_side", "from_best_sentence", "region"], needs=[WordVectors])
def word_order(case: Case) -> Floats:
    """The question's words that follow each other, outward from a mention, as they do from the blank; the nearest
    mention's signed distance from the best matching sentence; and the match of the sentences around a mention."""
    sides = _chains(case.mentions, _weights(case, NEAR_BLANK), case.blank, *matches(case))
    overlaps, sentences = _sentence_overlaps(case), case.mentions["sentence"]
    offsets = sentences - overlaps.argmax()
    farthest_first, nearest = np.argsort(-np.abs(offsets), kind="stable"), np.zeros(case.size)
    nearest[case.mentions["candidate"][farthest_first]] = offsets[farthest_first]
    region = np.convolve(overlaps, (0.25, 0.5, 1, 0.5, 0.25))[2:][sentences]
    best = case.best(np.column_stack([sides.sum(axis=1), sides.min(axis=1), region]))
    return np.column_stack([best[:, :2], nearest, best[:, 2]])


@template(["described", "description_asked", "quoted"], needs=[WordVectors])
def coreference(case: Case) -> Floats:
    """By the word before a mention, as in "striker Ada": the match of the best sentence that has that word and no
    name after it, and the word's weight in the question. Then the match of what the candidate is quoted as saying."""
    found, overlaps, columns = matches(case), _sentence_overlaps(case), np.zeros((case.size, 3), np.float32)
    asked = np.zeros(len(case.tokens), np.float32)
    np.maximum.at(asked, found.places, found.similarity * _weights(case, NEAR_BLANK)[found.words])
    for column, values, (owners, places) in zip(
        columns.T, (overlaps, asked, overlaps), _other_references(case), strict=True
    ):
        np.maximum.at(column, owners, values[places])
    return columns


def _weights(case: Case, weighting: int) -> Floats:
    return np.ascontiguousarray(word_weights(case)[:, weighting])


@per_question
def _sentence_overlaps(case: Case) -> Floats:
    """The share of the question's IDF that each sentence has."""
    found, count = matches(case), len(case.passage.bounds) - 1
    best = np.zeros(count * len(case.asked), np.float32)
    np.maximum.at(
        best, case.tokens["sentence"][found.places] * len(case.asked) + found.words, found.similarity
    )
    return best.reshape(count, -1) @ _weights(case, BY_IDF)


@per_passage
def _other_references(case: Case) -> list[tuple[Ints, Ints]]:
    """Candidates paired with the sentences that describe them, their descriptions' places, and their quotations."""
    tokens, mentions = case.tokens, case.mentions
    is_plain = (tokens["traits"] & (arrays.NOT_CONTENT | arrays.SPEECH) == 0) & (tokens["candidate"] < 0)
    titled = mentions[(mentions["start"] > 0) & is_plain[mentions["start"] - 1]]
    titles = tokens["word"][titled["start"] - 1]
    owner_of = dict(zip(titles[::-1].tolist(), titled["candidate"][::-1].tolist(), strict=True))
    alone = tokens[is_plain & np.isin(tokens["word"], titles) & np.append(tokens["candidate"][1:] < 0, True)]
    described = np.array(list(map(owner_of.__getitem__, alone["word"].tolist())), np.int64), alone["sentence"]
    speakers = _speakers(tokens, references(case), len(case.passage.bounds) - 1)
    quoted = np.unique(tokens["sentence"][tokens["traits"] & arrays.QUOTED != 0])
    quoted = quoted[speakers[quoted] >= 0]
    return [described, (titled["candidate"], titled["start"] - 1), (speakers[quoted], quoted)]


@kernel
def _speakers(tokens: Tokens, references: Mentions, sentences: int) -> Ints:
    """For each sentence, who spoke last, or -1."""
    speakers = np.zeros(sentences, np.int32)
    for reference in references:
        if reference.sentence >= 0 and is_speaker(tokens, reference.start, reference.end):
            speakers[reference.sentence] = reference.candidate + 1
    latest = 0
    for sentence in range(sentences):
        latest = speakers[sentence] or latest
        speakers[sentence] = latest - 1
    return speakers


@kernel
def _compete(features: Ints, owners: Ints, is_rival: Bools, weights: Floats) -> Floats:
    size = len(is_rival) - 1
    columns, counts = np.zeros((size, 3), np.float32), np.zeros(size, np.float32)
    for owner in owners:
        counts[owner] += 1
    for word, weight in enumerate(weights):
        best = np.zeros(size, np.float32)
        for reference, owner in enumerate(owners):
            near = max(features[word, reference, DIRECTIONAL], features[word, reference, OPPOSITE]) / FULL
            best[owner] = max(best[owner], near * is_rival[owner])
            columns[owner, 2] += weight * near / counts[owner]
        total, most = 0.125, 0.0
        for near in best:
            total, most = total + float(near), max(most, float(near))
        for candidate, near in enumerate(best):
            columns[candidate, 0] += weight * near / total
            columns[candidate, 1] += weight * near * (near >= most)
    return columns


@kernel
def _chains(
    mentions: Mentions,
    weights: Floats,
    blank: int,
    places: Ints,
    words: Ints,
    similarity: Floats,
    bounds: Ints,
) -> Floats:
    """For each mention and side. A match follows the mention or an earlier match, and fades with the words skipped."""
    sides, chains = np.zeros((len(mentions), 2), np.float32), np.zeros(len(places), np.float32)
    for number, mention in enumerate(mentions):
        low, high = bounds[mention.sentence], bounds[mention.sentence + 1]
        best = np.zeros(len(weights), np.float32)
        for step in (-1, 1):
            edge, passed = (mention.start if step < 0 else mention.end - 1), 0
            for turn in range(high - low):
                match = low + turn if step > 0 else high - 1 - turn
                apart, asked_apart = step * (places[match] - edge), step * (words[match] - blank)
                if apart <= 0:
                    continue
                chain = _fading(apart, asked_apart)
                for back in range(1, min(passed, _LOOK_BACK) + 1):
                    earlier = match - step * back
                    link = _fading(
                        step * (places[match] - places[earlier]), step * (words[match] - words[earlier])
                    )
                    chain = max(chain, chains[earlier] * link)
                chains[match], passed = chain * similarity[match], passed + 1
                gain = max(chains[match] - best[words[match]], np.float32(0))
                best[words[match]] += gain
                sides[number, (step + 1) // 2] += gain * weights[words[match]]
    return sides


@kernel
def _fading(apart: int, asked_apart: int) -> np.float32:
    """0 unless both steps lead outward. A word skipped in the passage costs twice one in the question."""
    return (
        _FADING[min(2 * apart + asked_apart - 3, len(_FADING) - 1)]
        if min(apart, asked_apart) > 0
        else np.float32(0)
    )
