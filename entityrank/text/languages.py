"""Everything that the templates know about a language."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from entityrank.errors import InputError
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE


@dataclass(frozen=True)
class Language:
    code: str
    pipeline: str  # the usual spaCy pipeline
    has_spaces: bool  # without them, that pipeline segments raw text
    has_capitals: bool  # without them, every content word of a passage is a candidate
    stand_in: str  # what the parser sees in place of an anonymised entity or the blank
    stop_words: frozenset[str]
    stem: Callable[[str], str]
    masculine: frozenset[str]
    feminine: frozenset[str]
    pronouns: frozenset[str]  # third person singular, which can point back to a name
    speech_verbs: frozenset[str]
    negations: frozenset[str]
    question_words: tuple[str, ...]
    asks_in_place: bool  # a question word stands where its answer would, and so is the blank


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@cache
def english_stemmer() -> Callable[[str], str]:
    """Apart from the rest, since indexing needs nothing else and spaCy takes seconds to import."""
    from Stemmer import Stemmer

    stemmer = Stemmer("english", 0)
    irregular = {form: forms.split("/")[0] for forms in _words(_IRREGULAR) for form in forms.split("/")}
    return lambda word: stemmer.stemWord(irregular.get(word, word))


def _english() -> Language:
    from spacy.lang.en.stop_words import STOP_WORDS

    return Language(
        code="en",
        pipeline=DEFAULT_PIPELINE,
        has_spaces=True,
        has_capitals=True,
        stand_in="Jordan",  # reads as a person or a place
        stop_words=frozenset(STOP_WORDS),
        stem=english_stemmer(),
        masculine=_words("he him his himself mr. mr sir king prince lord uncle master father brother"),
        feminine=_words("she her hers herself mrs. mrs ms. miss queen princess lady aunt mother sister"),
        pronouns=_words("he him his himself she her hers herself"),
        speech_verbs=_words(
            "said says say asked asks cried replied answered exclaimed told tells added continued whispered "
            "shouted called retorted declared demanded muttered remarked returned inquired explained thought"
        ),
        negations=_words(
            "not n't no never none nobody nothing neither nor except cannot false incorrect untrue"
        ),
        question_words=("who", "whom", "whose", "where", "when", "how", "why", "what", "which"),
        asks_in_place=False,
    )


def _chinese() -> Language:
    from spacy.lang.zh.stop_words import STOP_WORDS

    return Language(
        code="zh",
        pipeline="zh_core_web_md",
        has_spaces=False,
        has_capitals=False,
        stand_in="小明",
        stop_words=frozenset(STOP_WORDS),
        stem=str,
        masculine=_words("他 先生 爸爸 爷爷 哥哥 弟弟 叔叔 国王 王子"),
        feminine=_words("她 女士 小姐 妈妈 奶奶 姐姐 妹妹 阿姨 王后 公主"),
        pronouns=_words("他 她 它"),
        speech_verbs=_words("说 说道 问 问道 回答 答道 喊 叫道 告诉 心想"),
        negations=_words("不 没 没有 不是 无 未 别 除了"),
        question_words=("什么", "什麼", "哪里", "哪儿", "哪个", "哪", "谁", "誰"),
        asks_in_place=True,
    )


# Highlights retell a story in the present tense, so forms that a stemmer cannot join matter.
_IRREGULAR = """
be/is/are/was/were/been/am have/has/had do/does/did/done say/said tell/told win/won take/took/taken make/made
go/goes/went/gone come/came get/got/gotten give/gave/given find/found leave/left lose/lost meet/met pay/paid
run/ran see/saw/seen send/sent speak/spoke/spoken think/thought write/wrote/written become/became hold/held
begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught choose/chose/chosen
draw/drew/drawn drive/drove/driven fall/fell/fallen feel/felt fight/fought flee/fled fly/flew/flown keep/kept
grow/grew/grown hear/heard know/knew/known lead/led rise/rose/risen seek/sought sell/sold shoot/shot sit/sat
spend/spent stand/stood steal/stole/stolen strike/struck teach/taught throw/threw/thrown wear/wore/worn
beat/beaten sing/sang/sung sink/sank/sunk hide/hid/hidden eat/ate/eaten die/dead/death not/n't man/men
woman/women child/children 1/one 2/two 3/three 4/four 5/five 6/six 7/seven 8/eight 9/nine 10/ten %/percent
"""

_LANGUAGES = {"en": _english, "zh": _chinese}


@cache
def get_language(code: str) -> Language:
    family = code.replace("_", "-").split("-")[0].lower()
    if family not in _LANGUAGES:
        raise InputError(f"the language {code!r} is not supported; use one of: {', '.join(_LANGUAGES)}")
    return _LANGUAGES[family]()
