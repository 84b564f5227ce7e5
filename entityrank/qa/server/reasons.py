"""Why `ask` gave the result that it did: in plain sentences, and then in figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log1p
from typing import NamedTuple

from entityrank.analysis.explanation import attribute
from entityrank.data.example import Candidate
from entityrank.qa.answers import Answer, is_error_cell, is_yes_or_no
from entityrank.qa.ask import Inquiry
from entityrank.qa.merge import Vote
from entityrank.ranking.abstention import Status
from entityrank.ranking.reading import Reading
from entityrank.report import elements
from entityrank.report.elements import Bar, Figure, Section
from entityrank.text.answer_types import ANY, wanted_type

_LEAST_SHOWN = 0.005  # of a score
_TYPES = {
    "reason": "a reason",
    "email": "an email address",
    "phone": "a phone number",
    "link": "a web address",
    "frequency": "a frequency",
    "duration": "a length of time",
    "time": "a time of day",
    "date": "a date",
    "share": "a percentage",
    "count": "a count",
    "money": "a sum of money",
    "amount": "an amount",
    "measure": "a measurement",
    "code": "a code",
    "party": "a person or an organisation",
    "place": "a place",
}
_TEMPLATES = {
    "The model's first reading, of all the signs together": "phrase_model zh_phrase_model mention_model",
    "Being the type of thing asked for": "answer_type value_type type_fit zh_classes entity_kind kind_fit slot_model "
    "slot_affinity",
    "How well its sentence matches the question": "phrase_sentence zh_sentence sentence_relevance cooccurrence",
    "The question's words near it": "phrase_match phrase_support zh_nearness zh_alignment ngram word_distance "
    "soft_match exact_match partial_match best_mention blank_distance",
    "Its label, row and heading": "phrase_context",
    "No other date or term in place of the one asked about": "phrase_contrast",
    "Its part in the sentence's grammar": "phrase_syntax dependency dependency_paths",
    "Its length and form": "phrase_shape zh_shape name_shape name_words shared_letters",
    "How often and how early the text mentions it": "frequency position prominence recency in_passage passage_cache",
    "Whether the question already has it": "in_question",
    "How well it reads in the blank": "language_model class_language_model vector_fit",
    "A pretrained model's rating of its sentence": "transformer_relevance",
    "A pretrained reader's choice": "transformer",
    "A stronger reader's check": "transformer_check",
}
_PLAIN_NAMES = {name: plain for plain, names in _TEMPLATES.items() for name in names.split()}


class Reasons(NamedTuple):
    """`answer` is the one that they are about; there is none if the text does not seem to say."""

    title: str
    answer: Answer | None
    sentences: Sequence[str]
    figures: Sequence[Section]


def reasons_for(inquiry: Inquiry, rank: int) -> Reasons:
    """For the answer at this place in the ranking. Every figure is one that the result itself holds or came from."""
    answers = inquiry.answers
    if answers.status is Status.ABSENT:
        return Reasons("Why no answer is given", None, [*_subject(inquiry), *_absence(inquiry)], [])
    answer, vote = answers.ranking[rank], inquiry.merged[rank].votes[0]
    sentences = [*_subject(inquiry), _matched_words(answer), *_place(inquiry, answer, vote)]
    if is_yes_or_no(answers.question):
        return Reasons("Why this evidence", answer, sentences, [])
    sentences += [*_type(answers.question, answer, vote.candidate), *_support(answer)]
    sentences += [*_check(inquiry.read[vote.reading].reading, vote), _claim(inquiry, rank)]
    role = "lost" if rank else "is the answer" if answers.best else "is only a guess"
    figures = [_probabilities(inquiry), *_contributions(inquiry, rank)]
    return Reasons(f"Why “{answer.candidate}” {role}", answer, sentences, figures)


def _subject(inquiry: Inquiry) -> Iterator[str]:
    subject = inquiry.subject
    if subject.documents and not (subject.missing or subject.doubtful):
        count = len(subject.documents)
        own = "the document that has it was" if count == 1 else f"the {count} documents that have it were"
        yield f"The question gives a name, so only {own} searched."


def _absence(inquiry: Inquiry) -> Iterator[str]:
    answers = inquiry.answers
    if inquiry.subject.missing:
        yield "The question gives a name that no document has. A value would be someone else's."
    elif is_error_cell(answers.ranking):
        yield f"The cell that best fits the question, in {answers.ranking[0].place}, shows an error."
    elif not answers.ranking:
        yield "Nothing in the documents could be an answer to this question."
    else:
        yield (
            "The passages most like the question were read, and no phrase in them fits it well enough: "
            f"the chance that they hold no answer is {answers.no_answer_probability:.1%}."
        )
        yield "If the documents do say, ask again in words that they use, or ask one file."


def _matched_words(answer: Answer) -> str:
    own, near = (
        {
            each.text.lower(): each.text
            for each in answer._context
            if each.matched and each.in_evidence == is_own
        }
        for is_own in (True, False)
    )
    beside = [word for key, word in near.items() if key not in own]
    if own:
        more = f" The text around it adds {_listed(beside)}." if beside else ""
        return f"The evidence has these words of the question: {_listed(own.values())}.{more}"
    more = f", but the text around it has {_listed(beside)}" if beside else ""
    return f"The evidence has none of the question's own words{more}."


def _place(inquiry: Inquiry, answer: Answer, vote: Vote) -> Iterator[str]:
    read = inquiry.read[vote.reading]
    start, _ = read.reading.overlap.evidence(vote.candidate.mentions or ()).mention
    layout, shift = read.text.source(start)
    block = layout.place(start - shift)
    parts = [
        block.row and f"{'beside the label' if block.kind == 'field' else 'in the row'} “{block.row}”",
        block.column and f"in the column “{block.column}”",
        *(f"under the heading “{heading}”" for heading in answer.headings[-1:]),
    ]
    if parts := list(filter(None, parts[2 * bool(answer.items) :])):
        yield f"It stands {', '.join(parts)}."


def _type(question: str, answer: Answer, candidate: Candidate) -> Iterator[str]:
    if (wanted := wanted_type(question)) is ANY:
        return
    if candidate.kind in wanted.fitting.split():
        verdict = "is one"
    else:
        verdict = (
            "may be one"
            if (candidate.kind or "-") in wanted.possible.split()
            else "was not recognised as one"
        )
    name = candidate.name if answer.items else answer.candidate
    yield f"The question asks for {_TYPES.get(wanted.name, wanted.name)}, and “{name}” {verdict}."


def _support(answer: Answer) -> Iterator[str]:
    if answer.items:
        yield f"The text lists {len(answer.items)} items together, so all are given."
    if answer.files[1:]:
        yield f"It is also found in {', '.join(answer.files[1:])}."


def _check(reading: Reading, vote: Vote) -> Iterator[str]:
    """A reading has the columns of its own winner alone, each as the signed logarithm of one more than it."""
    was_read, answerable, overlap = (
        reading.features.get(f"winner.transformer_check.{name}", 0)
        for name in ("was_read", "answerable", "overlap")
    )
    if was_read and vote.candidate == reading.ranking.candidates[0]:
        chosen = "chose this too" if overlap > log1p(0.5) else "chose other words"
        yield f"A stronger reader, given the sentence alone, {chosen if answerable > 0 else 'found no answer in it'}."


def _claim(inquiry: Inquiry, rank: int) -> str:
    answers = inquiry.answers
    best, own, least = answers.ranking[0], answers.ranking[rank], answers.min_probability
    if rank:
        return (
            f"Its probability is {own.probability:.1%}, behind “{best.candidate}” at {best.probability:.1%}."
        )
    verdict = "reaches" if answers.best else "falls short of"
    return f"Its probability, {own.probability:.1%}, {verdict} the {least:.1%} that a sure answer needs."


def _probabilities(inquiry: Inquiry) -> Section:
    answers = inquiry.answers
    mark = "" if answers.best else "? "
    shares = [(mark + each.candidate, each.probability) for each in answers._shown]
    if answers.no_answer_probability is not None:
        shares.append(("The text holds no answer", answers.no_answer_probability))
    shares.append(("Some other answer", max(1 - sum(share for _, share in shares), 0)))
    rows = [(name, elements.share(share, bar=True)) for name, share in shares]
    return Section("Probabilities", "", ["Outcome", "Probability"], rows)


def _contributions(inquiry: Inquiry, rank: int) -> Iterator[Section]:
    """Against the best; or for that one, against the next. Only one model's scores of one text can be compared."""
    merged = inquiry.merged
    other = 0 if rank else 1
    pairs = (
        (own, rival)
        for own in merged[rank].votes
        for each in merged[other : other + 1]
        for rival in each.votes
        if own.reading == rival.reading
    )
    if (pair := next(pairs, None)) is None:
        return
    read = inquiry.read[pair[0].reading]
    ranking, _, parts, _ = attribute(inquiry.scorers[read.model], read.reading.overlap.example)
    # A vote may be for the whole cell of which the model scored a part, so the score tells whose it is.
    by_score = dict(zip(ranking.scores, ranking.candidates, strict=True))
    by_name = {each.name: each for each in ranking.candidates}
    own, rival = (parts.get(by_name.get(v.candidate.name) or by_score[v.score]) for v in pair)
    if own is None or rival is None:
        return
    leads = defaultdict[str, float](float)
    for name, part in own.items():
        leads[_PLAIN_NAMES.get(name.partition(".")[0], name.replace("_", " ").capitalize())] += (
            part - rival[name]
        )
    shown = sorted((each for each in leads.items() if abs(each[1]) >= _LEAST_SHOWN), key=lambda e: -abs(e[1]))
    axis, lead = elements.axis_for([value for _, value in shown]), sum(leads.values())
    note = f"In the ranker's score it is {abs(lead):.2f} {'ahead' if lead >= 0 else 'behind'}."
    if (lead < 0) != bool(rank):
        note += " The order is by probability, which also adds up an answer's other wordings and mentions."
    rows = [(name, Figure(f"{value:+z.2f}", bar=Bar(value, axis))) for name, value in shown]
    yield Section(f"Against “{merged[other].name}”", note, ["What was weighed", "For or against"], rows)


def _listed(words: Iterable[str]) -> str:
    return ", ".join(f"“{word}”" for word in words)
