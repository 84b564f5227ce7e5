"""The frame-semantic baseline of Hermann et al. (2015), over triples from spaCy's dependency parse.

The paper's parser gives PropBank frames, such as `give.01`, with their numbered arguments. Here a predicate is a
verb's stem, so its senses are one and an irregular form is another, and the arguments are its subjects and objects.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case, per_question
from entityrank.text.arrays import BLANK, Arcs, Ints, Tokens
from entityrank.text.grammar import COPULAS, TAGS, VERB
from entityrank.text.trees import ParseTree

_BE = word_hash("be")
_FORMS_OF_BE = COPULAS | set(map(word_hash, ("am", "being", "'re", "'m")))
_OBJECTS = ("dobj", "nsubjpass", "attr", "acomp", "oprd", "dative", "ccomp", "xcomp")


class Argument(NamedTuple):
    """A mention of a candidate, or else any other word, by its stem."""

    candidate: int = -1
    stem: int = 0


_ASKED, _NOTHING = Argument(candidate=-2), Argument()


class Triple(NamedTuple):
    """(x, V, y) as seen from x, which is the subject or else an object."""

    x: Argument
    is_subject: bool
    predicate: int
    y: Argument


def strongest_rule(case: Case) -> Ints:
    """For each candidate x, the first of the paper's rules that proposes it: 5 for the first, and 0 for none."""
    strengths = np.zeros(case.size, np.int64)
    for found in triples(case.tokens, case.passage_arcs(sentences_to_parse(case))):
        for asked in _asked(case):
            if found.x.candidate >= 0 and found.x != asked.y:
                strengths[found.x.candidate] = max(strengths[found.x.candidate], _strength(asked, found))
    return strengths


def _strength(asked: Triple, found: Triple) -> int:
    same_predicate, same_role = asked.predicate == found.predicate, asked.is_subject == found.is_subject
    same_y, is_copula = asked.y == found.y != _NOTHING, asked.predicate == _BE
    rules = (
        same_predicate and same_role and same_y and not is_copula,  # exact match: (x, V, y)
        same_predicate and same_role and same_y,  # copula: (x, be, y)
        same_predicate and same_role and not is_copula,  # same frame: (x, V, z)
        same_predicate and same_y,  # permuted frame: (y, V, x)
        same_role and same_y,  # shared entity: (x, Z, y)
    )
    return len(rules) - rules.index(True) if any(rules) else 0


@per_question
def _asked(case: Case) -> list[Triple]:
    return [triple for triple in triples(case.asked, case.question_arcs()) if triple.x == _ASKED]


@per_question
def sentences_to_parse(case: Case) -> list[int]:
    """Any rule needs a mention, and the question's predicate or its other argument."""
    tokens, asked = case.tokens, _asked(case)
    stems = [stem for triple in asked for stem in (triple.predicate, triple.y.stem) if stem != _BE]
    candidates = [triple.y.candidate for triple in asked if triple.y.candidate >= 0]
    could_match = np.isin(tokens["stem"], stems) | np.isin(tokens["candidate"], candidates)
    return np.intersect1d(tokens["sentence"][could_match], case.mentions["sentence"]).tolist()


def triples(tokens: Tokens, arcs: Arcs) -> Iterator[Triple]:
    """Each subject of a verb with each of its objects, from both sides. A passive counts as its active."""
    tree = ParseTree(arcs)

    def arguments(places: list[int]) -> list[Argument]:
        return [_argument(tokens[place]) for place in tree.with_peers(places)] or [_NOTHING]

    for verb in np.flatnonzero(VERB[tree.tags]).tolist():
        if tree.label(verb) in ("aux", "auxpass"):
            continue
        predicate = _BE if int(tokens["word"][verb]) in _FORMS_OF_BE else int(tokens["stem"][verb])
        subjects = tree.below([verb], "nsubj") + tree.below(tree.below([verb], "agent"), "pobj")
        objects = tree.below([verb], *_OBJECTS) + tree.below(tree.below([verb], "prep", "dative"), "pobj")
        is_participle = tree.tags[verb] == TAGS["VBN"] and tree.label(verb) == "acl"
        is_passive = is_participle or bool(tree.below([verb], "auxpass"))
        (objects if is_passive else subjects).extend(_implied_subjects(tree, verb))
        for x in arguments(subjects):
            for y in arguments(objects):
                yield from (Triple(x, True, predicate, y), Triple(y, False, predicate, x))


def _argument(token: np.void) -> Argument:
    if token["traits"] & BLANK:
        return _ASKED
    return Argument(int(token["candidate"])) if token["candidate"] >= 0 else Argument(stem=int(token["stem"]))


def _implied_subjects(tree: ParseTree, verb: int) -> list[int]:
    """The noun that a clause describes, or the subject of the verb above one that has none."""
    head, label = int(tree.heads[verb]), tree.label(verb)
    if label in ("relcl", "acl"):
        return [head]
    if label in ("conj", "xcomp", "advcl") and head != verb and not tree.below([verb], "nsubj", "nsubjpass"):
        return tree.below([head], "nsubj", "nsubjpass") or _implied_subjects(tree, head)
    return []
