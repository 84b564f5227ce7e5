"""What phrases and plain questions need to know of a language, and of its parser's tags and labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.text.arrays import Bools, Ints
from entityrank.text.parser import label_number


class Inventory:
    """Numbers some names from 1, in order, and finds them by their hashes. Anything else is 0."""

    def __init__(self, names: str, hash_of: Any = label_number) -> None:
        self.names = ("", *names.split())
        hashes = np.array([hash_of(name) for name in self.names[1:]], np.int64)
        self._numbers = np.append(np.argsort(hashes) + 1, 0)
        self._hashes = np.append(np.sort(hashes), -1)

    def __getitem__(self, name: str) -> int:
        return self.names.index(name)

    def number(self, hashes: Ints) -> Ints:
        places = self._hashes[:-1].searchsorted(hashes)
        return self._numbers[places] * (self._hashes[places] == hashes)

    def among(self, names: str) -> Bools:
        """A table from each number to whether it is one of these names."""
        table = np.zeros(len(self.names), np.bool_)
        table[[self[name] for name in names.split()]] = True
        return table


def _hashes(words: Iterable[str]) -> frozenset[int]:
    return frozenset(map(word_hash, words))


# Kindred entries stand together, since trees cut a column of these numbers into ranges.
TAGS = Inventory(
    "NNP NNPS NN NNS FW CD $ JJ JJS JJR AFX VBG VBN VB VBD VBZ VBP MD RB RBR RBS RP PRP PRP$ DT PDT EX POS "
    "TO IN CC WDT WP WP$ WRB SYM HYPH `` '' -LRB- -RRB- , : ."
)
LABELS = Inventory(
    "nsubj nsubjpass csubj csubjpass attr oprd dobj dative pobj appos conj npadvmod poss nmod compound nummod "
    "amod quantmod acomp advmod pcomp xcomp ccomp advcl acl relcl ROOT prep agent prt aux auxpass mark neg "
    "det predet preconj case cc punct"
)
ENTITY_TYPES = Inventory(
    "PERSON ORG NORP LANGUAGE GPE LOC FAC EVENT WORK_OF_ART PRODUCT LAW "
    "DATE TIME ORDINAL CARDINAL QUANTITY PERCENT MONEY "
    "RANGE DURATION VERSION CODE PHONE EMAIL URL PATH SETTING OPTION ADDRESS REASON"
)

NOUN = TAGS.among("NNP NNPS NN NNS FW CD")
PROPER = TAGS.among("NNP NNPS")
MODIFIER = TAGS.among("JJ JJS JJR AFX RB RBR RBS")
VERB = TAGS.among("VBG VBN VB VBD VBZ VBP")
PREPOSITION = TAGS.among("IN TO")
BREAK = TAGS.among(", : -LRB- -RRB-")
POINTS_BACK = TAGS.among("PRP PRP$")
IN_NOUN_GROUP = TAGS.among("NNP NNPS NN NNS FW CD $ JJ JJS JJR AFX HYPH SYM")
CAN_OPEN = ~TAGS.among("POS CC RP WDT WP$ SYM HYPH `` '' -LRB- -RRB- , : .")
CAN_CLOSE = ~TAGS.among("$ MD PRP$ DT PDT EX POS TO IN CC WDT WP WP$ WRB SYM HYPH `` '' -LRB- -RRB- , : .")

SUBJECT = LABELS.among("nsubj nsubjpass csubj csubjpass")
AUXILIARY = LABELS.among("aux auxpass")
BEFORE_NOUN = LABELS.among("det poss amod advmod compound nummod nmod quantmod")
SAME_ROLE = LABELS.among("conj appos")  # these play the part of their head
# A passive's subject is the active's object, and a noun's kinds of modifier are easily confused.
PLAIN_ROLE = np.arange(len(LABELS.names))
for _label, _plain in {"nsubjpass": "dobj", "agent": "nsubj", "nmod": "compound", "acl": "relcl"}.items():
    PLAIN_ROLE[LABELS[_label]] = LABELS[_plain]

ARTICLES = Inventory("a an the", word_hash)
OR, OF, MANY, MUCH = map(word_hash, ("or", "of", "many", "much"))
QUESTION_WORDS = Inventory("who whom whose where which what why how when name", word_hash)
DUMMY_VERBS = _hashes(["do", "does", "did"])
COPULAS = _hashes(["is", "are", "was", "were", "be", "been", "'s"])
AUXILIARY_VERBS = DUMMY_VERBS | COPULAS | _hashes(["has", "have", "had"])
FILLERS = AUXILIARY_VERBS | {MANY, MUCH}
YEARS = Inventory(" ".join(map(str, range(1000, 2100))), word_hash)
# In "what kind of bird", the question is about birds.
SHELL_NOUNS = _hashes(
    "kind kinds type types sort sorts form forms style name names example examples one part".split()  # noqa: SIM905
)

# What a question's head noun, or the word after "how", says of its answer; and the entities that fit.
TOPICS = {
    "person": (
        "person man woman author writer singer artist actor actress president king queen emperor leader player "
        "director composer scientist philosopher character judge coach founder minister son daughter wife "
        "father mother friend producer scholar architect manager owner ruler who whom whose",
        "PERSON",
    ),
    "group": (
        "company organization organisation group team band agency party institution university school college "
        "network newspaper magazine label firm corporation bank body department club committee publication",
        "ORG",
    ),
    "people": ("language languages nationality religion ethnicity people tribe culture", "NORP LANGUAGE"),
    "place": (
        "country countries city cities state states town region area place location nation continent island "
        "river county province street building park mountain capital borough district ocean lake where",
        "GPE LOC FAC ADDRESS",
    ),
    "work": (
        "song album film movie book novel show game title work piece series single law act treaty war event award",
        "WORK_OF_ART EVENT LAW PRODUCT",
    ),
    "year": ("year years", "DATE"),
    "time": ("date day month century decade time period era season when", "DATE TIME ORDINAL"),
    "duration": ("long old age often", "DATE TIME QUANTITY CARDINAL DURATION RANGE"),
    "count": ("many number population rank ranking", "CARDINAL ORDINAL RANGE"),
    "measure": (
        "far tall high large big wide deep fast size length height distance temperature speed weight",
        "QUANTITY CARDINAL",
    ),
    "share": ("percentage percent proportion rate fraction share", "PERCENT"),
    "amount": ("much amount cost price value budget money", "MONEY PERCENT QUANTITY CARDINAL"),
}
TOPIC_WORDS = [[word_hash(word) for word in words.split()] for words, _ in TOPICS.values()]
TOPIC_OF = {word: number for number, words in enumerate(TOPIC_WORDS, 1) for word in words}
FITTING_TYPES = np.array(
    [ENTITY_TYPES.among(""), *(ENTITY_TYPES.among(kinds) for _, kinds in TOPICS.values())]
)
# The words by which a question asks for each type. Words with vectors like theirs count too.
TYPE_WORDS = {
    "PERSON": "who whom whose person author signed",
    "ORG": "company organization bank firm agency team",
    "NORP": "nationality religion",
    "LANGUAGE": "language",
    "GPE": "where country state city",
    "LOC": "where region continent river",
    "FAC": "where building",
    "WORK_OF_ART": "title film book song",
    "LAW": "law act bill",
    "DATE": "when date day year month deadline",
    "TIME": "time hour",
    "CARDINAL": "many number count total",
    "QUANTITY": "size far weight distance capacity",
    "PERCENT": "percent percentage share proportion rate",
    "MONEY": "much cost price pay fee salary worth revenue profit budget",
    "RANGE": "range hours",
    "DURATION": "long soon notice period duration",
    "VERSION": "version release",
    "CODE": "id code number reference ticket invoice",
    "PHONE": "phone telephone fax call",
    "EMAIL": "email mail contact send address",
    "URL": "link url website online",
    "PATH": "path file directory folder",
    "SETTING": "setting variable configuration parameter",
    "OPTION": "flag option switch argument",
    "ADDRESS": "address located",
    "REASON": "why reason purpose cause",
}
