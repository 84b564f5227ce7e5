import datetime
import random
from decimal import Decimal

import pytest

from entityrank.candidates.field_forms import Pair, ValueForm
from entityrank.candidates.field_spans import locate
from entityrank.candidates.field_text import FieldText
from entityrank.text.typed_values import find_typed, parse_typed


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("18th day of April, 2001", {"2001-04-18"}),
        ("twenty-first of May 2020", {"2020-05-21"}),
        ("Sept. 3, 1999", {"1999-09-03"}),
        ("05-MAR-18", {"2018-03-05"}),
        ("2001-04-18 00:00:00", {"2001-04-18"}),
        ("2020年3月4日", {"2020-03-04"}),
        ("25.12.2020", {"2020-12-25"}),
        ("03/04/2020", {"2020-04-03", "2020-03-04"}),
        ("two (2) years", {"24 months"}),
        ("one hundred eighty (180) days", {"180 days"}),
        ("second anniversary", {"24 months"}),
        ("10 business days", {"10 business days"}),
        ("RM9.00", {"9"}),
        ("$1.2 million", {"1200000"}),
        ("1.234,50 €", {"1234.5"}),
        ("12,34,567", {"1234567"}),
        ("1.234", {"1.234", "1234"}),
        ("2 400,50", {"2400.5"}),
        ("1.2E+03", {"1200"}),
        ("(697)", {"-697"}),
        ("-5%", {"-5"}),
        ("31/02/2020", None),
        ("2) years of", None),
        ("10.0.0.1", None),
    ],
)
def test_what_a_text_is_worth(text, keys):
    assert ((typed := parse_typed(text)) and typed.keys) == keys


@pytest.mark.parametrize(
    ("value", "kind", "found"),
    [
        ("2000", "number", "2,000"),
        ("€9", "number", None),
        ("9", "number", "$9.00"),
        ("900", "number", None),
        ("1.5", "number", "1.5"),
        ("24 months", "duration", "two (2) years"),
        ("Muller and Sons Ltd", "", "Müller &\nSons, Limited"),
        ("Sons Limit", "", None),
    ],
)
def test_a_users_value_is_found_as_the_document_writes_it(value, kind, found):
    text = FieldText(
        "Müller &\nSons, Limited pays $9.00, a fee ($2,000) and $1.5 million, for two (2) years."
    )
    spans, is_exact = locate(text, value, kind)
    words = [text.text[text.starts[start] : text.ends[stop - 1]] for start, stop in spans if is_exact]
    assert words == [found] * bool(found)


@pytest.mark.parametrize(
    ("kind", "gave", "says", "new", "written"),
    [
        ("date", "April 18, 2001", "2001-04-18", "2 May 2020", "May 2, 2020"),
        ("date", "4/18/2001", "18/04/2001", "03/04/2020", "4/3/2020"),
        ("number", "9", "9.00", "$1,200.50", "1200.5"),
        ("number", "$1,850", "1850 dollars", "€2000.5", "€2,000.50"),
        ("number", "1.850,00", "1,850.00", "2,000.5", "2.000,50"),
        ("number", "5%", "5 percent", "7.25 per cent", "7.25%"),
        ("duration", "2 years", "two (2) years", "one-year", "1 year"),
        ("", "Ash and Oak", "ASH & OAK", "CASH & CARRY", "Cash and Carry"),
        ("", "Acme Inc.", "ACME, INC.", "BOLT, LIMITED", "Bolt Limited"),
        ("", "1 Quay St, Hull", "1 Quay St\nHull", "2 Mill Rd\nYork", "2 Mill Rd, York"),
    ],
)
def test_other_values_are_written_as_the_users_are(kind, gave, says, new, written):
    form = ValueForm.fit(kind, [Pair(gave, says, parse_typed(says))])
    assert form.written(new, parse_typed(new)).text == written


def test_any_date_or_amount_is_read_back():
    draws = random.Random(0)
    for _ in range(200):
        day = datetime.date(1970, 1, 1) + datetime.timedelta(draws.randrange(30_000))
        amount = Decimal(draws.randrange(10**9)) / 100
        form = draws.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y"])
        found = find_typed(f"Due {day.strftime(form)}: ${amount:,.2f}.")
        assert [
            value in each.readings.values() for value, each in zip((day, amount), found, strict=True)
        ] == [True] * 2


def test_any_text_can_be_read():
    draws = random.Random(0)
    pieces = [
        *"019.,/-() \n$%€²٣ſİ\ud800",
        "May",
        "ſix",
        "two",
        "years",
        "hundred",
        "day of",
        "2020",
        "million",
        "年",
    ]
    for _ in range(300):
        text = FieldText("".join(draws.choices(pieces, k=12)) + "x")
        assert all(each.readings and each.start < each.end for each in text.typed)
        assert (text.typed_spans[:, 0] < text.typed_spans[:, 1]).all()
