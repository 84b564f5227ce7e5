"""What kind of word a candidate is, what part it has played in the story, and whose turn it is to speak."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from entityrank.candidates.case import Case, per_question
from entityrank.features.statistics.blank_vectors import vectors_of
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Arcs, Bools, Floats, Ints, Tokens
from entityrank.text.parser import label_number


class RunningText(NamedTuple):
    """`places` are the tokens that belong to a candidate, in the question too, and `owners` their candidates."""

    tokens: Tokens
    arcs: Arcs
    blank: int
    places: Ints
    owners: Ints
    candidates: int

    def total(self, flags: ArrayLike) -> Floats:
        """From a value for each token, the sum over each candidate's uses."""
        return np.bincount(self.owners, np.asarray(flags)[self.places], self.candidates).astype(np.float32)

    def share(self, flags: ArrayLike) -> Floats:
        return self.total(flags) / np.bincount(self.owners, minlength=self.candidates).clip(1)

    def latest(self, flags: Bools | None = None) -> Ints:
        """Each candidate's last place before the blank, among those flagged; -1 if it has none."""
        chosen = (self.places < self.blank) & (True if flags is None else flags[self.places])
        found = np.full(self.candidates, -1)
        np.maximum.at(found, self.owners[chosen], self.places[chosen])
        return found


def every_sentence(case: Case) -> range:
    return range(len(case.passage.bounds) - 1)


@per_question
def running_text(case: Case) -> RunningText:
    tokens = np.concatenate([case.tokens, case.asked])
    arcs = np.concatenate([case.passage_arcs(every_sentence(case)), case.question_arcs()])
    places = np.flatnonzero(tokens["candidate"] >= 0)
    blank = len(case.tokens) + case.blank
    return RunningText(tokens, arcs, blank, places, tokens["candidate"][places], case.size)


class LabelGroups:
    """Numbers groups of tags, or of dependency labels, from 1. Any other is 0."""

    def __init__(self, **groups: str) -> None:
        self.names = list(groups)
        self._numbers = {
            label_number(label): number
            for number, labels in enumerate(groups.values(), 1)
            for label in labels.split()
        }

    def __call__(self, labels: Ints) -> Ints:
        return np.array([self._numbers.get(label, 0) for label in labels.tolist()])

    def flags(self, labels: Ints, name: str) -> Bools:
        return self(labels) == self.names.index(name) + 1


def shifted(values: np.ndarray, by: int) -> np.ndarray:
    """For each token, the value of the one `by` places after it; zero beyond either end."""
    padding = np.zeros(abs(by), values.dtype)
    return np.concatenate([padding, values, padding])[abs(by) + by :][: len(values)]


_WORD_CLASSES = LabelGroups(
    name="NNP NNPS", noun="NN", plural="NNS", verb="VB VBD VBG VBN VBP VBZ", modifier="JJ JJR JJS RB"
)
# In an order that lets a tree part what a name can follow from what only a noun can.
_NEIGHBOURS = LabelGroups(
    determiner="DT PRP$ POS",
    adjective="JJ JJR JJS CD",
    noun="NN NNS",
    pronoun="PRP MD TO RB",
    verb="VB VBG VBN VBP VBZ RP",
    preposition="IN CC",
    name="NNP NNPS",
    past="VBD",
    pause=", : . `` ''",
)
_ROLES = LabelGroups(
    subject="nsubj nsubjpass",
    object="dobj dative attr",
    after_preposition="pobj",
    possessor="poss",
    attribute="compound amod",
)
_NEVER = -1
_MALE, _FEMALE = ["he", "his", "man", "John", "Peter"], ["she", "her", "woman", "Mary", "Anna"]


@template(
    [
        *_WORD_CLASSES.names,
        *("determined", "ends_clause", "same_left", "same_right"),
        *("blank_far_left", "blank_left", "blank_right"),
    ],
    parses=every_sentence,
)
def part_of_speech(case: Case) -> Floats:
    """The shares of the candidate's uses in each word class, after a determiner, before punctuation, and beside the
    classes that the blank has beside it; then those classes."""
    text = running_text(case)
    own, classes = _WORD_CLASSES(text.arcs["tag"]), _NEIGHBOURS(text.arcs["tag"])
    far_left, left, right = (shifted(classes, by) for by in (-2, -1, 1))
    flags = [
        *(own == number + 1 for number in range(len(_WORD_CLASSES.names))),
        _is_determined(case),
        shifted(text.tokens["traits"], 1) & arrays.PUNCTUATION != 0,
        left == left[text.blank],
        right == right[text.blank],
    ]
    of_blank = [side[text.blank] for side in (far_left, left, right)]
    return np.column_stack([*map(text.share, flags), np.tile(of_blank, (case.size, 1))])


@template(
    [
        *_ROLES.names,
        *("uses", "tokens_since", "latest_role", "subjects_since", "tokens_since_subject"),
        *("people", "people_since", "people_before", "commoner_people", "people_asked"),
    ],
    parses=every_sentence,
)
def story_role(case: Case) -> Floats:
    """Its uses in each grammatical role, the question's included; how long ago it was used, and was a subject; and its
    standing among the names."""
    text = running_text(case)
    roles, is_subject = _ROLES(text.arcs["label"]), _ROLES.flags(text.arcs["label"], "subject")
    uses, latest, as_subject = text.total(np.ones(len(roles))), text.latest(), text.latest(is_subject)
    is_person = _people(case)
    return np.column_stack(
        [
            *(text.total(roles == number + 1) for number in range(len(_ROLES.names))),
            uses,
            text.blank - latest,
            _at(roles, latest),
            _at(_count_to(is_subject, text.blank), as_subject),
            np.where(as_subject < 0, _NEVER, text.blank - as_subject),
            np.full(case.size, is_person.sum()),
            _greater(latest, is_person),
            np.cumsum(is_person) - is_person,
            _greater(uses, is_person),
            np.full(case.size, np.sum(is_person & (latest >= len(case.tokens)))),
        ]
    )


_EVENTS = ("addressed", "acted", "spoke", "named")


@template(
    [
        *(f"{event}_{measure}" for event in _EVENTS for measure in ("quotes_ago", "same_voice")),
        *("blank_addressed", "blank_speaks"),
    ],
    parses=every_sentence,
)
def turn_taking(case: Case) -> Floats:
    """Since it was last addressed in speech, a subject outside speech, a speaker, and named in speech: how many
    quotations have opened, and whether the speaker has changed an even number of times."""
    text = running_text(case)
    traits = text.tokens["traits"]
    before, after, is_quoted = shifted(traits, -1), shifted(traits, 1), traits & arrays.QUOTED != 0
    after[text.blank] |= arrays.PUNCTUATION * (text.blank == len(traits) - 1)
    is_addressed = is_quoted & (before & after & arrays.PUNCTUATION != 0)
    speaks = ~is_quoted & ((before | after) & arrays.SPEECH != 0)
    acts = ~is_quoted & _ROLES.flags(text.arcs["label"], "subject")
    opens = traits & arrays.OPENS_QUOTE != 0
    # Without paragraphs, the only sure sign of a new speaker is one quotation right after another.
    quotes, changes = (
        _count_to(flags, text.blank) for flags in (opens, opens & (before & arrays.CLOSES_QUOTE != 0))
    )
    events = [text.latest(flags) for flags in (is_addressed, acts, speaks, is_quoted & ~is_addressed)]
    return np.column_stack(
        [
            *(_at(values, places) for places in events for values in (quotes, 1 - changes % 2)),
            np.tile([is_addressed[text.blank], speaks[text.blank]], (case.size, 1)),
        ]
    )


@template(["female", "as_last_pronoun", "as_last_subject", "rivals_alike"], parses=every_sentence)
def name_gender(case: Case) -> Floats:
    """How female the name is, by the pipeline's vectors; that times the gender of the last pronoun, and of the last
    that is a subject outside speech; and its likeness in this to the other names."""
    text, is_person = running_text(case), _people(case)
    male, female = (vectors_of(words, case.pipeline).mean(axis=0) for words in (_MALE, _FEMALE))
    names = vectors_of([candidate.name.capitalize() for candidate in case.candidates], case.pipeline)
    leaning = names @ (female - male) * is_person
    traits = text.tokens["traits"][: text.blank]
    signs = np.where(traits & arrays.FEMININE, 1, -1) * (traits & arrays.PRONOUN != 0)
    acts = _ROLES.flags(text.arcs["label"][: text.blank], "subject") & (traits & arrays.QUOTED == 0)
    last, last_subject = (each[each != 0][-1:].sum() for each in (signs, signs * acts))
    return leaning[:, None] * np.column_stack(
        [np.tile([1, last, last_subject], (case.size, 1)), leaning.sum() - leaning]
    )


@per_question
def _is_determined(case: Case) -> Bools:
    """For each token, whether a determiner or a possessive depends on it."""
    arcs = running_text(case).arcs
    determiners = np.flatnonzero(_NEIGHBOURS.flags(arcs["tag"], "determiner") & (arcs["head"] > 0))
    return np.bincount(determiners + arcs["head"][determiners], minlength=len(arcs)) > 0


@per_question
def _people(case: Case) -> Bools:
    """The candidates that are tagged as names, or are subjects that go without a determiner."""
    text = running_text(case)
    is_bare_subject = _ROLES.flags(text.arcs["label"], "subject") & ~_is_determined(case)
    is_name = _WORD_CLASSES.flags(text.arcs["tag"], "name")
    return text.share(is_name | is_bare_subject & ~_WORD_CLASSES.flags(text.arcs["tag"], "plural")) >= 0.5


def _count_to(flags: Bools, blank: int) -> Ints:
    """For each token before the blank, how many are flagged between the two."""
    counts = np.cumsum(flags)
    return counts[blank] - flags[blank] - counts


def _at(values: Ints, places: Ints) -> Ints:
    return np.where(places < 0, _NEVER, values[places])


def _greater(values: np.ndarray, among: Bools) -> Ints:
    """For each candidate, how many of those `among` have a greater value."""
    return among.sum() - np.sort(values[among]).searchsorted(values, "right")
