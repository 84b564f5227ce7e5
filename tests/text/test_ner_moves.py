from importlib.resources import files

from entityrank import read_documents
from entityrank.text.ner_moves import entities_of
from entityrank.text.spacy_pipeline import load_pipeline


def test_the_search_finds_what_spacys_own_does():
    nlp = load_pipeline()
    stories = [each.text for each in read_documents(files("entityrank") / "sample/news-dev.jsonl")]
    texts = [*stories, "Peru", "New York", "  Ada \n King  left New\n\nYork", "in the Bank of England"]
    recognizer = nlp.get_pipe("ner")
    own = [[(e.start, e.end, e.label_) for e in recognizer(nlp.make_doc(text)).ents] for text in texts]
    assert sum(map(len, own)) > 50
    assert entities_of(recognizer, list(map(nlp.make_doc, texts))) == own
