import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank.documents.spreadsheets.number_formats import BUILT_IN, number_format, serial

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SCALED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'
SHOWN = {
    "General": {0.1 + 0.2: "0.3", 1 / 3: "0.333333333", 4111111111111: "4111111111111", -2e-5: "-0.00002"},
    "GENERAL": {1234567890.12: "1234567890.12", 1.5e20: "1.5E+20"},
    'General" kg"': {12: "12 kg", -1.5: "-1.5 kg"},
    "0": {2.5: "3", -2.5: "-3", -0.2: "0"},
    "#,##0.00": {-1234.5: "-1,234.50", 1.005: "1.01", 999.999: "1,000.00"},
    "#,##0;[Red](#,##0)": {-697: "(697)", 0: "0"},
    "0.###": {2.5: "2.5", 2: "2"},
    "#.00": {0.5: ".50"},
    "+0.0%;-0.0%;0%": {0.28: "+28.0%", -0.05: "-5.0%", 0: "0%"},
    '0"%"': {5: "5%"},
    ACCOUNTING: {1234.5: "$1,234.50", -1234: "$(1,234.00)", 0: "$-"},
    BUILT_IN[44]: {1234.5: "$1,234.50"},
    '$0.00;-$0.00;"Free"': {0: "Free", -3: "-$3.00"},
    ";;;": {7: ""},
    SCALED: {45000: "45.0K", 1250000: "1.3M", 12: "12", -45000: "-45000"},
    '[=1]0" day";0" days"': {1: "1 day", 3: "3 days", -3: "-3 days"},
    '[<0]"owes "0;0': {-4: "owes 4"},
    "[>100]0.0": {5: "5"},
    "00000-0000": {21340417: "02134-0417"},
    "[<=9999999]###-####;(###) ###-####": {5550143: "555-0143", 2025550143: "(202) 555-0143"},
    r"[>=100000]##\,##\,##0;##,##0": {1234567: "12,34,567"},
    r"#,##0\ [$€-407]": {5: "5 €"},
    "[$£-809]#,##0": {1500: "£1,500"},
    "[$CHF] 0.00": {3: "CHF 3.00"},
    '0.0 "m²"': {7: "7.0 m²"},
    '"No. "0': {4: "No. 4"},
    "0.00E+00": {12345: "1.23E+04", 0.00099999: "1.00E-03", 0: "0.00E+00"},
    "##0.0E+0": {45000: "45.0E+3"},
    "# ?/?": {1 / 3: "1/3", 2.25: "2 1/4", 2: "2", -1.5: "-1 1/2", 0.999: "1"},
    "?/?": {1.5: "3/2"},
    '# ??/16\\"': {2.5: '2 8/16"'},
    "[h]:mm": {1.5625: "37:30", -0.25: "-6:00"},
    "[mm]:ss": {0.0625: "90:00"},
    "mm:ss.0": {62.46 / 86400: "01:02.5"},
    "h:mm AM/PM": {0.75: "6:00 PM", 0: "12:00 AM"},
    "hh:mm:ss": {0.9999999: "00:00:00"},
    "dddd": {45355: "Monday", 1: "Sunday"},
    "mmm": {45355: "Mar"},
    "yyyy": {45355: "2024"},
    "mmm-yy": {45355: "March 2024"},
    "mm-dd-yy": {45355: "4 March 2024", 59: "28 February 1900", -5: "-5", 1e9: "1000000000"},
    r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy": {45355: "Monday, 4 March 2024"},
    r"yyyy-mm-dd\Thh:mm": {45355.375: "4 March 2024 09:00"},
    'yyyy"年"m"月"d"日"': {45355: "2024年3月4日"},
    "@": {12: "12"},
}


@pytest.mark.parametrize("code", SHOWN)
def test_numbers_are_as_on_the_screen(code):
    assert {value: number_format(code).number(value) for value in SHOWN[code]} == SHOWN[code]


@pytest.mark.parametrize(
    ("code", "shown"),
    [('"Room "@', "Room B"), (ACCOUNTING, "B"), ("0.00", "B"), (";;;", ""), ("0;0;0;[Red]@!", "B!")],
)
def test_text_takes_the_text_section(code, shown):
    assert number_format(code).text("B") == shown


@pytest.mark.parametrize(("from_1904", "number"), [(False, 45355.5), (True, 43893.5)])
def test_both_date_systems(from_1904, number):
    assert serial("2024-03-04T12:00:00Z", from_1904) == number
    assert number_format("ddd d/m/yy h:mm", from_1904).number(number) == "Mon 4 March 2024 12:00"


PIECES = [*'0#?.,%/;@"\\_* -8ymdhsea', "E+", "[h]", "[s]", "[<5]", "[Red]", "[$€-1]", "AM/PM", "General"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.floats())
def test_any_format_shows_any_number_on_one_line(code, value):
    shown = number_format(code).number(value)
    assert shown == shown.strip() and "\n" not in shown
