import json

import pytest

PASSAGE = 'Zoë met José at the café, and said "hello".\nThen they left.'
CSV_PASSAGE = '"' + PASSAGE.replace('"', '""') + '"'
RECORD = {"id": "7", "passage": PASSAGE, "question": "___ met José.", "answers": ["Zoë"]}
ARTICLE = {"id": "7", "article": PASSAGE, "highlights": ["Zoë met José", "They left"]}
SENTENCES = "".join(f"{number} Zoë had {number} cups .\n" for number in range(1, 21))
SQUAD_PARAGRAPH = {
    "context": PASSAGE,
    "qas": [{"id": "7", "question": "Who met José?", "answers": [{"text": "Zoë"}]}],
}
RECORD_PASSAGE = {
    "passage": {"text": "Zoë met José.", "entities": [{"start": 0, "end": 2}, {"start": 8, "end": 11}]},
    "qas": [{"idx": 7, "query": "@placeholder left.", "answers": [{"text": "Zoë"}]}],
}
RACE_ARTICLE = {
    "answers": ["B"],
    "options": [["At home", "At the café"]],
    "questions": ["They met _ ."],
    "article": PASSAGE,
    "id": "high7.txt",
}

QUESTION_FILES = {
    "native.jsonl": json.dumps(RECORD | {"candidates": ["Zoë", "José"]}, ensure_ascii=False) + "\n",
    "native.csv": f"id,passage,question,answers,candidates\n7,{CSV_PASSAGE},___ met José.,Zoë,Zoë|José\n",
    "deepmind.question": (
        "http://example.org/story\n\n@entity1 saw @entity2 at the café .\n\n@placeholder saw a film\n\n"
        "@entity1\n\n@entity1:Zoë\n@entity2:Star Wars: Episode IV\n"
    ),
    "chen.txt": "@placeholder saw a film\n@entity1\n@entity1 saw @entity2 at the café .\n\n",
    "cbt.txt": SENTENCES + "21 XXXXX left .\tZoë\t\tBo|Zoë\n\n",
    "squad.json": json.dumps(
        {"data": [{"title": "Cafés", "paragraphs": [SQUAD_PARAGRAPH]}]}, ensure_ascii=False, indent=1
    ),
    "mrqa.jsonl": '{"header": {"dataset": "Cafes"}}\n'
    + json.dumps(SQUAD_PARAGRAPH, ensure_ascii=False)
    + "\n",
    "record.jsonl": json.dumps(RECORD_PASSAGE) + "\n",
    "race.txt": json.dumps(RACE_ARTICLE, ensure_ascii=False),
    "mctest.tsv": "mc.7\tAuthor: 1\tZoë ran.\\newlineJosé sat.\tone: Who ran?\tZoë\tJosé\tBo\tCy\n",
    "hfl.txt": "1 ||| Zoë ran .\n2 ||| José sat .\n3 ||| XXXXX ran . ||| Zoë\n",
}
DOCUMENT_FILES = {
    "7.story": f"{PASSAGE}\n\n@highlight\n\nZoë met José\n\n@highlight\n\nThey left\n",
    "articles.jsonl": json.dumps(ARTICLE, ensure_ascii=False) + "\n",
    "articles.csv": f'article,highlights,id\n{CSV_PASSAGE},"Zoë met José\nThey left",7\n',
    "plain.txt": PASSAGE + "\n",
    "page.html": "<html><h1>Zoë</h1>\n<p>She met José at the café.</p></html>\n",
    "notes.md": "# Zoë\n\nShe met *José* at the café.\n",
}


@pytest.fixture(scope="session")
def samples():
    """The text of a one-record file in each format, by file name."""
    return QUESTION_FILES | DOCUMENT_FILES


@pytest.fixture(scope="session", params=[*QUESTION_FILES, *DOCUMENT_FILES])
def each_format(request, samples):
    """A file's name, its text and the function that reads it."""
    from entityrank.data.io import read_documents, read_examples

    return (
        request.param,
        samples[request.param],
        read_examples if request.param in QUESTION_FILES else read_documents,
    )


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
