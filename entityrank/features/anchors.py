"""How a candidate stands to the question's anchor: a place in the passage, such as a pronoun or an event's verb."""

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.errors import InputError
from entityrank.features.context import head_token
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Bools, Floats
from entityrank.text.grammar import LABELS, PROPER, TAGS, VERB
from entityrank.text.trees import ParseTree, path

_ROLES = {
    "subject": "nsubj nsubjpass",
    "object": "dobj dative",
    "possessor": "poss",
    "after_preposition": "pobj",
    "apposition": "appos attr",
    "conjunct": "conj",
    "modifier": "compound nmod",
}
_ROLE_OF = {label: number for number, labels in enumerate(_ROLES.values()) for label in labels.split()}
_CLAUSES = ("ROOT", "ccomp", "advcl", "relcl", "acl", "xcomp", "pcomp", "parataxis")
_NO_PATH = 20
_GENDERS = arrays.MASCULINE | arrays.FEMININE


@template(["before", "tokens", "sentences", "rivals_between", "opens", "in_brackets", "quoted_alike"])
def anchor_distance(case: Case) -> Floats:
    """Of the candidate's mention nearest the anchor: its side, how far it is, and what lies between and around."""
    anchor, columns = _anchor(case), np.full((case.size, 7), np.nan, np.float32)
    tokens, mentions = case.tokens, case.mentions
    is_quoted = tokens["traits"] & arrays.QUOTED != 0
    for candidate, start, end, sentence in _nearest(case):
        low, high = sorted([start, anchor])
        between = mentions["candidate"][(low < mentions["start"]) & (mentions["start"] < high)]
        before = case.passage.text[tokens["start"][case.passage.bounds[sentence]] : tokens["start"][start]]
        columns[candidate] = (
            start < anchor,
            max(anchor - end + 1, start - anchor),
            abs(sentence - tokens["sentence"][anchor]),
            len(set(between.tolist()) - {candidate}),
            start - case.passage.bounds[sentence],
            before.count("(") > before.count(")"),
            is_quoted[start] == is_quoted[anchor],
        )
    return columns


def _through_the_anchor(case: Case) -> range:
    last = max(case.tokens["sentence"][_anchor(case)], case.mentions["sentence"].max(initial=0))
    return range(last + 1)


@template(
    [
        *_ROLES,
        *("anchor_role", "same_role", "depth", "main_subject", "steps_up", "steps_down"),
        *("commands", "same_clause", "same_head", "subjects_between"),
    ],
    parses=_through_the_anchor,
)
def anchor_syntax(case: Case) -> Floats:
    """The grammatical role of that mention and of the anchor, and the path between them.

    `commands` says that the anchor lies under the mention's head word, as a pronoun does under its clause's subject.
    """
    tree, anchor = _tree(case), _anchor(case)
    columns = np.full((case.size, len(_ROLES) + 10), np.nan, np.float32)
    subjects = np.flatnonzero(_is_subject(case) & PROPER[tree.tags[:-1]])
    for candidate, start, end, sentence in _nearest(case):
        word, is_near = _head_word(case, start, end), sentence == case.tokens["sentence"][anchor]
        head, role = tree.heads[word], _role(tree, word)
        low, high = sorted([word, anchor])
        columns[candidate] = (
            *(role == each for each in range(len(_ROLES))),
            _role(tree, anchor),
            role == _role(tree, anchor),
            tree.depths[word],
            _is_subject(case)[word] and tree.depths[word] == 1,
            *(path(tree.links, word, anchor)[:2] if is_near else (_NO_PATH, _NO_PATH)),
            tree.left[head] <= anchor < tree.right[head],
            _clause(tree, word) == _clause(tree, anchor),
            head == tree.heads[anchor],
            np.count_nonzero((low < subjects) & (subjects < high)),
        )
    return columns


@template(
    ["uses", "uses_before", "as_subject", "first_use", "last_use", "last_subject", "words", "gender"],
    parses=_through_the_anchor,
)
def anchor_salience(case: Case) -> Floats:
    """How much the passage is about the candidate, by every capitalised use of a word of its name.

    `gender` is how far the next pronoun after those uses is like the anchor, if that is a pronoun.
    """
    anchor, tokens, columns = _anchor(case), case.tokens, np.full((case.size, 8), np.nan, np.float32)
    traits = tokens["traits"]
    pronouns = np.setdiff1d(np.flatnonzero(traits & arrays.PRONOUN), [anchor])
    for candidate, start, end, _ in _nearest(case):
        is_use = _is_use(case, candidate, start, end)
        uses = np.flatnonzero(is_use & ~np.append(is_use[1:], False))
        earlier = uses[uses < anchor]
        as_subject = earlier[_is_subject(case)[earlier]]
        following = pronouns.searchsorted(uses)
        next_pronouns = pronouns[following[following < len(pronouns)]]
        is_alike = traits[next_pronouns] & traits[anchor] & _GENDERS != 0
        columns[candidate] = (
            len(uses),
            len(earlier),
            np.count_nonzero(_is_subject(case)[uses]),
            uses.min(initial=start),
            anchor - earlier.max(initial=-anchor),
            anchor - as_subject.max(initial=-anchor),
            end - start,
            (2 * is_alike.sum() - len(is_alike)) / (len(is_alike) + 1),
        )
    return columns


@template(
    [
        "own_subject",
        "outer_subject",
        "subjects_out",
        "main_subject_before",
        "bound_apart",
        "attached",
        "nested",
    ],
    parses=_through_the_anchor,
)
def anchor_binding(case: Case) -> Floats:
    """Whether the name is the subject of the anchor's verb, of a verb above that, or of the sentence before.

    `bound_apart` marks the subject of a verb whose object is the anchor, which is then seldom the same person.
    """
    tree, anchor, sentences = _tree(case), _anchor(case), case.tokens["sentence"]
    above = _upward(tree, anchor)[1:]
    subjects = [found for word in above if (found := _subjects(tree, word)) and anchor not in found]
    roots = np.flatnonzero((tree.depths[:-1] == 0) & (sentences == sentences[anchor] - 1)).tolist()
    before = [subject for root in roots for subject in _subjects(tree, root)]
    is_object = tree.label(anchor) in ("dobj", "dative", "pobj")
    columns = np.full((case.size, 7), np.nan, np.float32)
    for candidate, start, end, _ in _nearest(case):
        is_use, word = _is_use(case, candidate, start, end), _head_word(case, start, end)
        levels = [level for level, found in enumerate(subjects) if is_use[found].any()]
        columns[candidate] = (
            0 in levels,
            any(levels),
            min(levels, default=_NO_PATH),
            is_use[before].any(),
            is_object and 0 in levels,
            above.index(word) if word in above else _NO_PATH,
            sum(
                tree.label(each) in ("prep", "poss", "appos", "relcl", "acl") for each in _upward(tree, word)
            ),
        )
    return columns


@template(
    [
        *("tag_before", "tag_after", "second_after", "head_tag", "name_words", "owned", "same_word_before"),
        *("names_between", "commas_between", "verbs_between", "pronouns_between", "nearest_pronoun"),
        *("anchor_tag", "anchor_opens", "anchor_depth"),
    ],
    parses=_through_the_anchor,
)
def anchor_context(case: Case) -> Floats:
    """The word classes around the mention's whole name, and what stands on the way to the anchor.

    The pronouns are those of the anchor's gender. `owned` marks a name just after one, as in "her aunt Ada".
    """
    tree, anchor, traits = _tree(case), _anchor(case), case.tokens["traits"]
    is_name, words, tags = PROPER[tree.tags], case.tokens["word"], np.append(tree.tags, 0)
    is_pronoun = (traits & arrays.PRONOUN != 0) & (traits & traits[anchor] & _GENDERS != 0)
    counted = np.column_stack(
        [is_name[:-1] & ~is_name[1:], tags[:-2] == TAGS[","], VERB[tags[:-2]], is_pronoun]
    )
    columns = np.full((case.size, 15), np.nan, np.float32)
    for candidate, start, end, _ in _nearest(case):
        word = _head_word(case, start, end)
        while start and is_name[start - 1]:
            start -= 1
        while is_name[end]:
            end += 1
        low, high = sorted([end - 1, anchor])
        just_before = slice(max(start - 4, 0), start)
        columns[candidate] = (
            *tags[[start - 1, end, end + 1, tree.heads[word]]],
            end - start,
            (is_pronoun[just_before] & (tags[just_before] == TAGS["PRP$"])).any(),
            words[start - 1] == words[anchor - 1],
            *counted[low + 1 : high].sum(axis=0),
            np.flatnonzero(is_pronoun[end:]).min(initial=len(words)),
            tags[anchor],
            anchor - case.passage.bounds[case.tokens["sentence"][anchor]],
            tree.depths[anchor],
        )
    return columns


def _is_use(case: Case, candidate: int, start: int, end: int) -> Bools:
    """The candidate's mentions, and each capitalised use of a word of this one that is no part of another's."""
    tokens = case.tokens
    is_name = (tokens["traits"] & (arrays.CAPITAL | arrays.STOP) == arrays.CAPITAL) & (
        tokens["candidate"] < 0
    )
    return is_name & np.isin(tokens["word"], tokens["word"][start:end]) | (tokens["candidate"] == candidate)


def _upward(tree: ParseTree, word: int) -> list[int]:
    return [word, *(_upward(tree, int(tree.heads[word])) if tree.depths[word] else ())]


def _subjects(tree: ParseTree, verb: int) -> list[int]:
    """With their appositions, and the words that make up their names."""
    heads = tree.with_peers(tree.below([verb], "nsubj", "nsubjpass"))
    return heads + tree.below(heads, "compound")


def _anchor(case: Case) -> int:
    if case.anchor_tokens is None:
        raise InputError(
            f"the question {case.question.text!r:.60} has no `anchor`, which these features need; give each one, "
            "as in --columns anchor=start+end"
        )
    return case.anchor_tokens[1] - 1


@per_question
def _nearest(case: Case) -> list[tuple[int, int, int, int]]:
    """For each candidate that has a mention, the one nearest the anchor."""
    farthest_first = np.argsort(-np.abs(case.mentions["start"] - _anchor(case)), kind="stable")
    return list({mention[0]: mention for mention in case.mentions[farthest_first].tolist()}.values())


@per_question
def _arcs(case: Case) -> arrays.Arcs:
    return case.passage_arcs(_through_the_anchor(case))


@per_question
def _tree(case: Case) -> ParseTree:
    return ParseTree(_arcs(case))


@per_question
def _is_subject(case: Case) -> Bools:
    return LABELS.among(_ROLES["subject"])[_tree(case).labels[:-1]]


def _head_word(case: Case, start: int, end: int) -> int:
    """A first name stands for the whole name."""
    tree, word = _tree(case), head_token(_arcs(case), start, end)
    while tree.label(word) == "compound" and case.tokens["traits"][tree.heads[word]] & arrays.CAPITAL:
        word = tree.heads[word]
    return int(word)


def _role(tree: ParseTree, word: int) -> int:
    return _ROLE_OF.get(tree.label(word), len(_ROLES))


def _clause(tree: ParseTree, word: int) -> int:
    while tree.label(word) not in _CLAUSES and tree.heads[word] != word:
        word = tree.heads[word]
    return int(word)
