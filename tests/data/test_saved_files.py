"""Files as people save them give the clean file's result, and no bytes give anything but an InputError."""

import bz2
import gzip
import json
import lzma
import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank._runtime.sources import HEAD_BYTES
from entityrank.data.example import Document, Example
from entityrank.data.io import read_documents, read_examples, read_searched
from entityrank.errors import InputError
from entityrank.qa.index import build_index

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: f"\n \n{text}\n\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "split placeholder": lambda text: text.replace("@placeholder", "@ placeholder"),
    "non-breaking space": lambda text: text.replace(" the ", "\xa0the "),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


@pytest.mark.parametrize("way", SAVED)
def test_same_result_as_the_clean_file(save, each_format, way):
    name, text, read = each_format
    clean = list(read(save(name, text)))
    assert list(read(save(name, SAVED[way](text)))) == clean


@pytest.mark.parametrize(
    "text",
    [
        "id;passage;question;answers\n7;Yes, in 1969.;When?;1969\n",
        "sep=;\nid;passage;question;answers\n7;Yes, in 1969.;When?;1969\n",
        "id\tpassage\tquestion\tanswers\n7\tYes, in 1969.\tWhen?\t1969\n",
        'ID, Context, QUESTION, Answer\n7, "Yes, in 1969.", When?, 1969\n',
        'Passage and question list;;;\n;;;\n"id";"passage";"question";"answer"\n7;Yes, in 1969.;When?;1969\n;;;\n',
        ",id,passage,question,answers,notes\n0,7,\"Yes, in 1969.\",When?,['1969'],\n",
    ],
)
def test_spreadsheet_exports(save, text):
    assert list(read_examples(save("q.csv", text))) == [
        Example("Yes, in 1969.", "When?", id="7", answers=("1969",))
    ]


@pytest.mark.parametrize(("name", "mark"), [("a.tsv", "\t"), ("a.csv", ",")])
@pytest.mark.parametrize(
    "notes", [('"as seen', "brass"), ('"as" seen', '5" wide'), ('"as seen', '"new" 5" bar')]
)
def test_stray_quotes_are_text(save, name, mark, notes):
    rows = [("Item", "Note", "Price"), ("Shelf", notes[0], "$35"), ("Lamp", notes[1], "$48")]
    index = build_index(save(name, "\n".join(map(mark.join, rows))))
    assert [index.passage(n).text for n in range(len(index))] == [
        "Item: {}; Note: {}; Price: {}".format(*row) for row in rows[1:]
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Item;Price\nLamp;48,50\nShelf;35,00", "Item: Shelf; Price: 35,00"),
        ("Lamp;48,50\nShelf;35,00", "Shelf: 35,00"),
        ('Sales; March\n\n"Name","Fee"\n"Lee, Ada","5"\n"Roe, Bo","6"', "Name: Roe, Bo; Fee: 6"),
        ("Name,Address\nAlder,Unit 4; Mill Road\nBirch,Unit 5; Quay", "Name: Birch; Address: Unit 5; Quay"),
        ('Name,Note\nAda,"a; b\nc; d\ne; f"\nBo,none', "Name: Bo; Note: none"),
        (f"Name{',unused column' * 50}\nAda{',' * 500}", "Name: Ada"),
        ("sep=|\nID|Name\n17|Ada", "ID: 17; Name: Ada"),
        ("Ada\nBo\nCy\nDi\nLee, Ed", "Lee, Ed"),
    ],
)
def test_the_delimiter_of_rows_with_any_header(save, text, last):
    assert build_index(save("a.csv", text)).passage(-1).text == last


def test_a_csv_cell_keeps_its_row_and_column(save):
    note = "The yard floods in spring, and the tenant has asked twice for the drain to be cleared."
    path = save("a.csv", f'Name,Unused,Note,History\nAlder,,"{note}","{note * 4}"')
    [(_, row)] = read_searched(path, "", None, print)
    _, cell, prose = row.blocks
    assert (cell.text, cell.kind, cell.row, cell.column, cell.column_number) == (
        note,
        "cell",
        "Alder",
        "Note",
        3,
    )
    assert (prose.kind, prose.headings) == ("paragraph", ("Alder", "History"))


def test_tsv_quotes_join_lines_only_within_a_cell(save):
    text = 'passage\tquestion\n"Two\nlines"\tWho?\n"Ada left\tWho left?\nIt is 5"\tHow long?\n'
    passages = [example.passage for example in read_examples(save("q.tsv", text))]
    assert passages == ["Two\nlines", '"Ada left', 'It is 5"']


@pytest.mark.parametrize("name", ["deepmind.question", "chen.txt", "cbt.txt"])
def test_tokenised_formats_take_doubled_spaces_and_lines(save, samples, name):
    clean = list(read_examples(save(name, samples[name])))
    assert list(read_examples(save(name, samples[name].replace(" ", "  ").replace("\n", "\n\n")))) == clean


@pytest.mark.parametrize(
    "text", ["“Hi” — José’s €5", "the ½ price ÅÄÖ café", "it’s", "Peña", "5°C", "£5,£10"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_text_full_of_symbols(save, text, encoding):
    assert list(read_documents(save("a.txt", text.encode(encoding)))) == [Document("a", text)]


@pytest.mark.parametrize("text", ["仓库经理是王堃，他在北京工作。", "id,name\n1,王伟\n2,李娜", "你好"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_short_chinese_text(save, text, encoding):
    assert list(read_documents(save("a.txt", text.encode(encoding)))) == [Document("a", text)]


@pytest.mark.parametrize("lines", [1, 200, HEAD_BYTES // 20])
def test_control_characters_leave_a_log_in_utf_8(save, lines):
    text = "\x1b[31mfailed\x1b[0m\f\n" + "the job ran as planned\n" * lines + "José left"
    assert next(read_documents(save("a.log", text))).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize("shift", range(2))
def test_long_file_whose_head_ends_inside_a_character(save, encoding, shift):
    text = "x" * shift + "小明见了小红，他们去了公园。😀\n" * (HEAD_BYTES // 30)
    assert next(read_documents(save("a.txt", text.encode(encoding)))).text == text.strip()


def test_late_change_of_encoding_is_a_bad_record(save):
    good = json.dumps({"passage": "Ada met Bo. " * (HEAD_BYTES // 10), "question": "Who?"}).encode() + b"\n"
    bad = '{"passage": "At the café.", "question": "Where?"}\n'.encode("cp1252")
    errors = []
    assert len(list(read_examples(save("q.jsonl", good + bad + good), on_bad=errors.append))) == 2
    assert "line 2: the character after 'At the caf'" in str(errors[0])


def test_ascii_locale_and_no_heavy_imports(save, samples):
    source = save("q.csv", samples["native.csv"])
    script = (
        "import sys; from entityrank.data.io import read_examples;"
        "from entityrank.data.io import write_examples;"
        "write_examples(read_examples(sys.argv[1]), sys.argv[2]);"
        "assert not {'numpy', 'pandas', 'spacy'} & set(sys.modules)"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    copy = source.with_suffix(".jsonl")
    subprocess.run([sys.executable, "-c", script, source, copy], env=os.environ | locale, check=True)
    assert list(read_examples(copy)) == list(read_examples(source))


STARTS = [b"", b"\x1f\x8b\x08", b"BZh9", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"PK\x03\x04", b"\xff\xfe"]
PIECES = [b"\n", b"\t", b'"', b",", b"|", b"[", b"{", b"\0", b"\xff", b"21 ", b"@placeholder", b"@highlight"]


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_any_bytes_give_records_or_an_input_error(tmp_path_factory, each_format, data):
    name, text, read = each_format
    content = bytearray(data.draw(st.just(text.encode()) | st.sampled_from(STARTS)))
    for _ in range(data.draw(st.integers(0, 3))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 30))] = data.draw(
            st.binary() | st.sampled_from(PIECES)
        )
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        records = list(read(path, on_bad=data.draw(st.sampled_from([None, lambda error: None]))))
    except InputError as error:
        assert name in str(error)
    else:
        assert records and all(isinstance(record, Example | Document) for record in records)


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "report.pdf"])
@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_any_bytes_give_searched_text_or_an_input_error(tmp_path_factory, samples, pdf_of, name, data):
    native = samples.get(name.replace("rows", "native"))
    content = bytearray(native.encode() if native else pdf_of("Ada sold the mill."))
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.integers(0, 30))] = data.draw(st.binary() | st.sampled_from(PIECES))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        assert build_index(path).passage(0).text.strip()
    except InputError as error:
        assert name in str(error)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("name", ["squad.json", "mrqa.jsonl", "record.jsonl", "race.txt"])
@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_any_value_in_nested_json_gives_examples_or_an_input_error(tmp_path_factory, samples, name, data):
    whole = holder = json.loads(samples[name].splitlines()[-1] if name == "mrqa.jsonl" else samples[name])
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or not data.draw(st.integers(0, 5)):
            break
        holder = holder[key]
    holder[key] = data.draw(JSON)
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(json.dumps(whole))
    try:
        assert all(isinstance(each, Example) for each in read_examples(path, format=path.stem))
    except InputError as error:
        assert name in str(error)
