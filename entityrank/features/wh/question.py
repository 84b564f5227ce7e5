"""What a question asks for, and where its answer would stand if it were a statement."""

from enum import IntEnum
from typing import NamedTuple

from entityrank.candidates.case import Case, per_question
from entityrank.text import arrays, grammar
from entityrank.text.arrays import Tokens
from entityrank.text.grammar import LABELS, QUESTION_WORDS, TAGS
from entityrank.text.trees import ParseTree

NOWHERE = -1
HOW_MANY, HOW_MUCH, HOW_ELSE, BLANK = range(len(QUESTION_WORDS.names), len(QUESTION_WORDS.names) + 4)

_WHAT, _HOW, _NAME = (QUESTION_WORDS[word] for word in ("what", "how", "name"))
_AMOUNTS = {grammar.MANY: HOW_MANY, grammar.MUCH: HOW_MUCH}
_TAKES_NOUN = QUESTION_WORDS.among("what which whose name")
_ADVERBIAL = QUESTION_WORDS.among("where why how when")
_BEFORE_FOCUS = TAGS.among("DT PRP$ POS RB RBS VBN VBG `` ''")
_CLOSES_CLAUSE = TAGS.among("IN TO .")
_ADVERB = TAGS.among("RB RBR RBS")
_SIDE_CLAUSE = LABELS.among("acl relcl amod advcl pcomp")


class Order(IntEnum):
    SUBJECT = 0  # Who bought the airline?
    IN_PLACE = 1  # Ada bought which airline?
    OBJECT = 2  # What did Ada buy?
    ADJUNCT = 3  # When did Ada buy it? Whom did Ada buy it from?
    COPULAR = 4  # What is the name of the airline?


class QuestionAnalysis(NamedTuple):
    """`form` numbers the question word, and `topic` what its answer should be.

    The rest count the question's tokens, or are NOWHERE. `opener` is the question word or the blank, and `node`
    stands for the answer in the parse. `focus` says what is asked for: `airline` in "which airline", `old` in
    "how old". `before` and `after` are the words that a statement would have on either side of the answer, nearest
    first.
    """

    form: int
    topic: int
    order: Order
    opener: int
    node: int
    focus: int
    verb: int
    subject: int
    before: list[int]
    after: list[int]
    tree: ParseTree


@per_question
def analyze_question(case: Case) -> QuestionAnalysis:
    return _Reader(case.asked, ParseTree(case.question_arcs())).read(case.blank)


class _Reader:
    def __init__(self, tokens: Tokens, tree: ParseTree) -> None:
        self.tokens, self.tree = tokens, tree
        # Padding lets every rule look a word or two ahead.
        self.words, self.tags = [*tokens["word"].tolist(), 0, 0], [*tree.tags.tolist(), 0]
        self.labels, self.heads = tree.labels.tolist(), tree.heads.tolist()
        self.spoken = [
            place
            for place, traits in enumerate(tokens["traits"].tolist())
            if not traits & (arrays.PUNCTUATION | arrays.BLANK)
            and self.words[place] not in grammar.DUMMY_VERBS
        ]

    def read(self, blank: int) -> QuestionAnalysis:
        start, form = self._question_word(blank)
        end, focus, form = self._question_phrase(start, form)
        node = self.heads[start] if start < self.heads[start] < end else start
        node = self.heads[node] if node < self.heads[node] < end else node
        verb = self._main_verb(start, end)
        order, gap = self._gap(start, end, form, verb)
        if order == Order.COPULAR and focus == NOWHERE:
            focus = self._focus_from(end + 1)[1]
        telling = (self.words[start + (form in (HOW_MANY, HOW_MUCH))], self.words[focus])
        topic = next((grammar.TOPIC_OF[word] for word in telling if word in grammar.TOPIC_OF), 0)
        fronted = [start - 1] if self._follows_preposition(start) else []
        rest = [place for place in self.spoken if not start - len(fronted) <= place < end]
        before, after = [p for p in rest if p < gap] + fronted, [p for p in rest if p >= gap]
        subjects = [p for p in rest if grammar.SUBJECT[self.labels[p]]]
        subject = min(subjects, key=self.tree.depths.__getitem__, default=NOWHERE)
        return QuestionAnalysis(
            form, topic, order, start, node, focus, verb, subject, before[::-1], after, self.tree
        )

    def _question_word(self, blank: int) -> tuple[int, int]:
        if self.tokens["end"][blank] > self.tokens["start"][blank]:
            return blank, BLANK
        forms = QUESTION_WORDS.number(self.tokens["word"]).tolist()
        found = [place for place, form in enumerate(forms) if form and (form != _NAME or not place)]
        if not found:
            return blank, 0
        # "When Ada left, who stayed?" opens with a word that asks nothing.
        opens = found[0] <= 1 and (not _ADVERBIAL[forms[found[0]]] or self._is_auxiliary(found[0] + 1))
        strong = [place for place in found if forms[place] in (_WHAT, _HOW)]
        start = found[0] if opens else strong[0] if strong else found[-1]
        return start, forms[start]

    def _question_phrase(self, start: int, form: int) -> tuple[int, int, int]:
        """Its end, its focus, and its form once the word after `how` is counted."""
        if form == _HOW:
            if self.words[start + 1] in _AMOUNTS:
                return *self._focus_from(start + 2), _AMOUNTS[self.words[start + 1]]
            if grammar.MODIFIER[self.tags[start + 1]]:
                return start + 2, start + 1, HOW_ELSE
        if form != BLANK and _TAKES_NOUN[form]:
            return *self._focus_from(start + 1), form
        return start + 1, NOWHERE, form

    def _focus_from(self, start: int) -> tuple[int, int]:
        """The end and the head of the noun group here, or of the one after "kind of"."""
        focus, place = NOWHERE, start + (self.words[start] == grammar.OF)
        while place < len(self.tokens) - 1 and (
            grammar.IN_NOUN_GROUP[self.tags[place]]
            or (_BEFORE_FOCUS[self.tags[place]] and (focus == NOWHERE or self.tags[place] == TAGS["POS"]))
        ):
            focus = place if grammar.NOUN[self.tags[place]] else focus
            place += 1
        if self.words[focus] in grammar.SHELL_NOUNS and self.words[focus + 1] == grammar.OF:
            end, inner = self._focus_from(focus + 1)
            if inner != NOWHERE:
                return end, inner
        return max(start, focus + 1), focus

    def _main_verb(self, start: int, end: int) -> int:
        verbs = [
            place
            for place in self.spoken
            if grammar.VERB[self.tags[place]] and not self._is_auxiliary(place) and not start <= place < end
        ]
        return min(verbs, key=self.tree.depths.__getitem__, default=NOWHERE)

    def _gap(self, start: int, end: int, form: int, verb: int) -> tuple[Order, int]:
        """The question's order, and the token before which the answer belongs."""
        size, has_preposition = len(self.tokens), self._follows_preposition(start)
        opening = start - has_preposition
        if form in (0, BLANK) or (opening and self.tags[opening - 1] != TAGS[","]):
            return Order.IN_PLACE, start
        first = next(
            (p for p in range(end, size) if grammar.VERB[self.tags[p]] or self._is_auxiliary(p)), size
        )
        following = first + 1 + int(_ADVERB[self.tags[first + 1]])
        if not self._is_auxiliary(first) or (following < size and grammar.VERB[self.tags[following]]):
            return Order.SUBJECT, start
        if has_preposition or form == HOW_ELSE or (form < HOW_MANY and _ADVERBIAL[form]):
            return Order.ADJUNCT, size
        for place in range(first, size - 1):
            if grammar.PREPOSITION[self.tags[place]] and _CLOSES_CLAUSE[self.tags[place + 1]]:
                return Order.ADJUNCT, place + 1
        is_copula = self.words[first] in grammar.COPULAS
        if verb < first or (is_copula and _SIDE_CLAUSE[self.labels[verb]] and verb < self.spoken[-1]):
            return (Order.COPULAR, size) if is_copula else (Order.SUBJECT, start)
        for place in range(verb + 1, size):
            if self.heads[place] == verb and self.labels[place] in (LABELS["xcomp"], LABELS["prt"]):
                verb = place
        return Order.OBJECT, verb + 1

    def _is_auxiliary(self, place: int) -> bool:
        return self.words[place] in grammar.AUXILIARY_VERBS or self.tags[place] == TAGS["MD"]

    def _follows_preposition(self, start: int) -> bool:
        return start > 0 and bool(grammar.PREPOSITION[self.tags[start - 1]])
