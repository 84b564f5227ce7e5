"""CNN-style questions: blank an entity in a story's highlight."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

from entityrank._runtime.hashes import text_hash
from entityrank.candidates.aliases import Chains, Key, name_key
from entityrank.candidates.names import Casing, Entity, NameFinder, TokenSpan, group_mentions
from entityrank.data.example import BLANK, PLACEHOLDER, Candidate, Document, Example
from entityrank.errors import InputError
from entityrank.synthetic.as_written import WrittenStory
from entityrank.synthetic.repeats import PhraseIndex, sample_phrases
from entityrank.synthetic.tagger import recognise_names
from entityrank.synthetic.tokens import NewsText, is_tokenised, news_text

MAX_PASSAGE_TOKENS = 2000  # as in the official data
_CASING_STORIES = 2000  # the first stories show which words are names when they open a sentence
_REPEAT_SHARE = 0.6
_RELATED_SHARE = 0.25

FindNames = Callable[[Sequence[str], Sequence[int]], list[TokenSpan]]


class Story(NamedTuple):
    id: str
    group: str
    passage: NewsText
    highlights: list[NewsText]
    document: Document


class NameSpan(NamedTuple):
    span: TokenSpan
    chain: Key


def highlight_questions(
    documents: Iterable[Document], *, anonymize: bool, recogniser: str | None
) -> Iterator[Example]:
    """`recogniser` is the spaCy pipeline that finds the names, or None for rules."""
    stories = _distinct_stories(documents)
    opening = list(islice(stories, _CASING_STORIES))
    casing = Casing()
    for story in opening:
        casing.add(*story.passage)
    for story in chain(opening, stories):
        if recogniser:
            yield from _story_questions(story, lambda *text: recognise_names(recogniser, *text), anonymize)
        else:
            yield from _story_questions(story, NameFinder(*story.passage, casing).find, anonymize)


def written_stories(documents: Iterable[Document]) -> Iterator[WrittenStory]:
    """The distinct stories as they were typed, or in plain tokens if they came tokenised."""
    for id, group, passage, highlights, document in _distinct_stories(documents):
        if is_tokenised(document.text):
            lines = tuple(" ".join(highlight.words) for highlight in highlights)
            yield WrittenStory(id, group, " ".join(passage.words), lines, tokenized=True)
        else:
            lines = tuple(dict.fromkeys(line.strip().removesuffix(" .") for line in document.highlights))
            yield WrittenStory(id, group, document.text, lines, tokenized=False)


def _distinct_stories(documents: Iterable[Document]) -> Iterator[Story]:
    """Drop a story that mostly repeats earlier ones; give one that borrows from another its group."""
    index = PhraseIndex()
    groups: list[str] = []
    for document in documents:
        if not document.highlights or not document.text.strip():
            continue
        tokenised = is_tokenised(document.text)
        passage = news_text(document.text, tokenised)
        if not 0 < len(passage.words) <= MAX_PASSAGE_TOKENS:
            continue
        story_id = text_hash(" ".join(passage.words))
        phrases = sample_phrases(passage.words)
        shared = index.add(phrases)
        source, borrowed = shared.most_common(1)[0] if shared else (0, 0)
        groups.append(groups[source] if borrowed >= _RELATED_SHARE * len(phrases) else story_id)
        if shared.total() < _REPEAT_SHARE * len(phrases):
            highlights = [_highlight(text, tokenised) for text in dict.fromkeys(document.highlights)]
            yield Story(story_id, groups[-1], passage, highlights, document)
    if not groups:
        raise InputError(
            f"no document has both highlights and an article of at most {MAX_PASSAGE_TOKENS} tokens; give "
            ".story files or a table of article and highlights, or use --style next-sentence for plain text"
        )


def _highlight(text: str, tokenised: bool) -> NewsText:
    """Official questions end without a full stop; some copies of the stories add one."""
    highlight = news_text(text, tokenised)
    if highlight.words[-1:] == ["."]:
        highlight.words.pop()
    return highlight


def _story_questions(story: Story, find_names: FindNames, anonymize: bool) -> Iterator[Example]:
    chains, entities = group_mentions(story.passage.words, find_names(*story.passage))
    write = (_Anonymised if anonymize else _Named)(story, entities)
    for number, highlight in enumerate(story.highlights):
        if BLANK.search(" ".join(highlight.words)):
            continue
        mentions = _link(highlight.words, find_names(*highlight), chains)
        for blank in mentions:
            if blank.chain in entities and blank.span != (0, len(highlight.words)):
                yield write.question(f"{story.id}-{number}-{blank.span[0]}", highlight.words, mentions, blank)


def _link(words: Sequence[str], spans: list[TokenSpan], chains: Chains) -> list[NameSpan]:
    """Look each name up in the passage by itself, so that none can give away another."""
    names = (" ".join(words[start:end]) for start, end in spans)
    return [
        NameSpan(span, chains.find(name) or name_key(name)) for span, name in zip(spans, names, strict=True)
    ]


def _replace(words: Sequence[str], replacements: Iterable[tuple[TokenSpan, str]]) -> str:
    result = list(words)
    for (start, end), replacement in sorted(replacements, reverse=True):
        result[start:end] = [replacement]
    return " ".join(result)


class _Anonymised:
    """Writes a story's questions in lower case, with entities numbered by first mention."""

    def __init__(self, story: Story, entities: dict[Key, Entity]) -> None:
        self._group = story.group
        self._markers = {key: f"@entity{number}" for number, key in enumerate(entities)}
        self._names = {self._markers[key]: entity.name for key, entity in entities.items()}
        marked = [(span, self._markers[key]) for key, entity in entities.items() for span in entity.spans]
        self._passage = _replace(story.passage.words, marked).lower()

    def question(self, id: str, words: Sequence[str], mentions: list[NameSpan], blank: NameSpan) -> Example:
        markers, names, marked = dict(self._markers), dict(self._names), []
        for span, key in mentions:
            marker = markers.setdefault(key, f"@entity{len(markers)}")
            names.setdefault(marker, " ".join(words[slice(*span)]))
            marked.append((span, PLACEHOLDER if span == blank.span else marker))
        return Example(
            self._passage,
            _replace(words, marked).lower(),
            id=id,
            group=self._group,
            answers=(markers[blank.chain],),
            tokenized=True,
            entity_names=tuple(names.items()),
        )


class _Named:
    """Writes a story's questions with their names, and the passage's entities as candidates."""

    def __init__(self, story: Story, entities: dict[Key, Entity]) -> None:
        self._group, self._entities = story.group, entities
        self._passage = " ".join(story.passage.words)
        offsets = [0, *accumulate(len(word) + 1 for word in story.passage.words)]
        self._candidates = tuple(
            Candidate(name, aliases, tuple((offsets[start], offsets[end] - 1) for start, end in spans))
            for name, aliases, spans in entities.values()
        )

    def question(self, id: str, words: Sequence[str], mentions: list[NameSpan], blank: NameSpan) -> Example:
        return Example(
            self._passage,
            _replace(words, [(blank.span, PLACEHOLDER)]),
            id=id,
            group=self._group,
            answers=(self._entities[blank.chain].name,),
            candidates=self._candidates,
            tokenized=True,
        )
