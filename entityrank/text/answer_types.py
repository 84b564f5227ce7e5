"""The type of answer that an English question plainly asks for, and the types of entity that can be one."""

import re
from functools import lru_cache
from typing import NamedTuple


class AnswerType(NamedTuple):
    """`fitting` and `possible` name entity types; `-` is a phrase of no type. Any other type is the wrong one.

    `opening` starts a question that asks for it, as does one of `nouns` at the head of "What is the ...".
    `sign` finds where a text may hold one, without a parse.
    """

    name: str
    opening: str
    nouns: str
    fitting: str
    possible: str
    sign: str


_NAMES = "PERSON ORG NORP LANGUAGE GPE LOC FAC EVENT WORK_OF_ART PRODUCT LAW"
_UNITS = "second|minute|hour|day|night|week|month|year"
_NUMBER = r"\d|\b(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|hundred)\b"
_NAME = r"(?<=[^.?!\s] )[A-Z][a-z]+|\b[A-Z]\w+ [A-Z]"

ANY = AnswerType("any", "", "", "", "", "")
# The first whose opening matches is the one.
ANSWER_TYPES = (
    AnswerType(
        "reason",
        r"why|how come|what (?:caused|drove|led to)",
        "reason cause",
        "REASON",
        f"- {_NAMES}",
        r"\b(?i:because|due (?:\w+ )?to|result|in order|so that|reflect|driven|since)",
    ),
    AnswerType("email", r"how (?:do|can) (?:i|we) e-?mail", "email e-mail", "EMAIL", "", r"\w@\w"),
    AnswerType(
        "phone",
        r"(?:what|which) number (?:do|can|should) (?:i|we) (?:call|ring|phone)",
        "phone telephone fax mobile",
        "PHONE",
        "CARDINAL CODE RANGE",
        r"\d{3}[-. )]+\d{3}",
    ),
    AnswerType("link", "", "url website link homepage", "URL", "- SETTING PATH ORG", r"://|www\."),
    AnswerType(
        "frequency",
        r"how (?:often|frequently)",
        "",
        "DURATION",
        "- DATE TIME CARDINAL",
        r"\b(?i:every|each|once|twice|times|annual(?:ly)?|(?:dai|week|month|quarter|year)ly)\b",
    ),
    AnswerType(
        "duration",
        rf"how (?:long|soon|quickly|far in advance|much (?:time|notice|warning|leave)|many (?:\w+ )?(?:{_UNITS})s)",
        "duration",
        "DURATION",
        "DATE TIME QUANTITY CARDINAL RANGE",
        rf"(?:{_NUMBER}|\ban?)\)?[ -](?:\w+ )?(?i:{_UNITS})",
    ),
    AnswerType(
        "time",
        r"what time(?! (?:of (?:the )?year|period|frame))",
        "",
        "TIME",
        "DATE RANGE CARDINAL",
        r"\d ?(?i:[ap]\.?m\b)|\d:\d\d|\bnoon|midnight",
    ),
    AnswerType(
        "date",
        "when",
        "date day year month deadline birthday decade century",
        "DATE TIME",
        "DURATION RANGE CARDINAL ORDINAL EVENT",
        r"\b(?:1\d|20)\d\d\b|\d/\d|\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec|\w+day\b)|\d ?[ap]\.?m\b",
    ),
    AnswerType(
        "share",
        r"what (?:share|percent(?:age)?|per cent|proportion|fraction|%)",
        "percentage percent proportion",
        "PERCENT",
        "CARDINAL RANGE",
        r"%|(?i:per ?cent|\bhalf\b)",
    ),
    AnswerType(
        "count",
        "how many",
        "population headcount quantity",
        "CARDINAL",
        "QUANTITY RANGE",
        _NUMBER,
    ),
    AnswerType(
        "money",
        r"how (?:expensive|much (?:money|cash|rent|profit|revenue))",
        "rent price cost costs fee fees salary wage wages pay deposit budget revenue revenues profit income fare "
        "premium balance subtotal bonus turnover earnings expense expenses refund charge",
        "MONEY",
        "CARDINAL PERCENT RANGE",
        r"[$€£¥₹]|\d[.,]\d|(?i:dollar|euro|pound)s\b",
    ),
    AnswerType(
        "amount",
        "how much",
        "amount total sum rate",
        "MONEY PERCENT QUANTITY CARDINAL",
        "DURATION RANGE",
        _NUMBER,
    ),
    AnswerType(
        "measure",
        r"how (?:big|large|small|far|tall|high|wide|deep|fast|heavy|hot|cold|old)",
        "size height weight width depth distance speed temperature age capacity dose",
        "QUANTITY CARDINAL",
        "MONEY PERCENT DURATION RANGE DATE",
        _NUMBER,
    ),
    AnswerType("code", "", "postcode zip id isbn iban", "CODE CARDINAL", "DATE VERSION PHONE ADDRESS", r"\d"),
    AnswerType(
        "party",
        "who(?:m|se)?",
        "person company firm organization organisation",
        "PERSON ORG",
        f"- {_NAMES} EMAIL CODE SETTING",
        _NAME,
    ),
    AnswerType(
        "place",
        "where",
        "town city country state address location county province",
        "GPE LOC FAC ADDRESS",
        f"- {_NAMES} URL EMAIL PATH SETTING CODE",
        _NAME,
    ),
)

_QUESTION_WORD = re.compile(r"\b(?:wh(?:at|ich|o|om|ose|en|ere|y)|how)\b")
_STRONG_WORD = re.compile(r"\b(?:what|how)\b")
_AUXILIARY = r"is|are|was|were|do|does|did|has|have|had|can|could|will|would|must|should|may"
_ENDS_PHRASE = (
    rf"{_AUXILIARY}|of|for|in|on|at|to|from|by|with|under|per|as|after|before|during|that|if|when|this|"
    "last|an?"
)
_HEAD = re.compile(
    rf"(?:(?:what|which)(?:['’]s| is| was| are| were)? )?(?P<phrase>.+?)(?= (?:{_ENDS_PHRASE})\b|[,?]|$)"
)
_SAYS_NOTHING = re.compile(r"(?<=mail) address$|(?:(?<=phone)|(?<=fax)|(?<=mobile)) number$| due$")
_BY_NOUN = {noun: each for each in ANSWER_TYPES for noun in each.nouns.split()}


@lru_cache(maxsize=256)
def wanted_type(question: str) -> AnswerType:
    """
    >>> asked = "What is Ann's monthly rent?", "How many days of leave?", "When she left, what broke?", "Due date"
    >>> [wanted_type(each).name for each in asked]
    ['money', 'duration', 'any', 'date']
    """
    text = " ".join(question.lower().rstrip("?. ").split())
    if "_" * 3 in text or "@placeholder" in text:
        return ANY
    if first := _QUESTION_WORD.search(text):
        asks = first.start() == 0 and (
            first[0] not in ("when", "where") or re.match(rf"\w+(?:['’]s| (?:{_AUXILIARY})\b)", text)
        )
        text = text[(first if asks else _STRONG_WORD.search(text) or first).start() :]
    for each in ANSWER_TYPES:
        if each.opening and re.match(rf"(?:{each.opening})(?!\w)", text):
            return each
    if re.match(r"how |what (?:do|does|did) ", text) or not (head := _HEAD.match(text)):
        return ANY
    words = _SAYS_NOTHING.sub("", head["phrase"]).split()
    # In "Which company won", the verb follows the noun at once.
    is_determined = re.match(r"wh(?:at|ich) (?!(?:is|was|are|were)\b)", text) and head.end() == len(text)
    return _BY_NOUN.get(words[0 if is_determined else -1], ANY) if words else ANY


def names_a_type(word: str) -> bool:
    return word in _BY_NOUN
