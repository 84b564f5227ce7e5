import pytest

from entityrank.synthetic.tokens import is_tokenised, news_text, split_sentences, tokenise


@pytest.mark.parametrize(
    ("raw", "tokens"),
    [
        ("I cannot, won't and I'd not", "I can not , wo n't and I 'd not"),
        (
            "'Go,' said the boys' aunt--at six o'clock...",
            "` Go , ' said the boys ' aunt -- at six o'clock ...",
        ),
        (
            "Mrs. J. Lee paid $1,200.50 in the U.S. [sic]",
            "Mrs. J. Lee paid $ 1,200.50 in the U.S. -LSB- sic -RSB-",
        ),
        ("a well-fed café cat", "a well-fed café cat"),
    ],
)
def test_treebank_tokens(raw, tokens):
    assert tokenise(raw) == tokens.split()


def test_every_stop_ends_a_sentence_and_keeps_its_closing_quote():
    sentences = split_sentences(tokenise('"Run!" cried Mr. Lee. We ran'))
    assert [" ".join(words) for words in sentences] == ["`` Run ! ''", "cried Mr. Lee .", "We ran"]


def test_news_tokens_are_the_same_from_raw_and_tokenised_text():
    raw = '(Wire) -- "A 30-year-old co-pilot can\'t pay £5," they said in the U.S.'
    tokenised = "-LRB- Wire -RRB- -- `` A 30-year-old co-pilot ca n't pay # 5 , '' they said in the U.S. ."
    expected = '( Wire ) -- " A 30 - year - old co-pilot ca n\'t pay £ 5 , " they said in the U.S.'
    assert (is_tokenised(raw), is_tokenised(tokenised)) == (False, True)
    assert news_text(raw, False).words == news_text(tokenised, True).words == expected.split()
