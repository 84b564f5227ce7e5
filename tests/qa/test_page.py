"""The page of `serve` in a browser, on the whole sample folder and a few more files."""

import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

import entityrank
from entityrank import build_index
from entityrank.qa.server.page import NotServedError, ServedFiles

RENT = "What is the monthly rent of Fenwick Bakery?"
QUESTIONS = [
    RENT,
    "What is the monthly rent?",
    "What is the monthly rent of Quillon Vasquez?",
    "Who insures the gallery?",
    "Has Fenwick Bakery paid a deposit?",
    "___ has paid a deposit of $3,700.",
]
pytestmark = pytest.mark.slow  # all share one server and one browser
ACTIVE = "<title>Kiosk</title><script>document.title='run'</script><p>Ida Fox runs the Juniper Kiosk.</p>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, pdf_of):
    folder = shutil.copytree(
        Path(entityrank.__file__).parent / "sample", tmp_path_factory.mktemp("page") / "all"
    )
    (folder / "fees.md").write_text(
        "| Berth | Weekly fee | Depth |\n|-|-|-|\n| Osprey | $95 | 3 m |\n| Tern | $70 | 2 m |"
    )
    (folder / "kiosk.html").write_text(ACTIVE)
    (folder / "mill.pdf").write_bytes(pdf_of("Nothing happened.", "Una Voss sold the Thornby mill in 1990."))
    (folder / "broken.docx").write_bytes(b"PK\x03\x04")
    (folder / ".private.txt").write_text("Not for the page.")
    (folder.parent / "outside.txt").write_text("Not for the page.")
    (folder / "link.txt").symlink_to(folder.parent / "outside.txt")
    return folder


@pytest.fixture(scope="module")
def home(folder, serving):
    with serving(folder) as port:
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture
def page(tab, home):
    tab.goto(home)
    return tab


def put(page, question):
    """As a user does who starts to type at once."""
    page.wait_for_selector("input:focus")
    page.keyboard.type(question)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def follow(page, name, number=0):
    with page.expect_navigation():
        page.get_by_role("link", name=re.compile(name)).nth(number).click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


@pytest.mark.parametrize("question", QUESTIONS)
def test_why_explains_the_result_that_was_shown(page, home, question):
    reply = page.request.post(f"{home}ask", data={"question": question}).json()
    put(page, question)
    claim, names, shares = (texts(page, each) for each in (".er-claim", ".er-heading strong", ".er-number"))
    assert claim[0].startswith("Answer:") == (reply["status"] == "sure")
    assert reply["status"] == "absent" or "Quillon" not in question
    for number in range(page.get_by_role("link", name="Why").count())[:2] or [0]:
        follow(page, "^Why", number)
        assert texts(page, ".er-claim") == claim
        assert not re.search(r"[a-z]_[a-z]", " ".join(texts(page, ".er-reasons, td")))
        if reply["status"] == "absent":
            assert texts(page, "h2, blockquote, table") == ["Why no answer is given"]
        elif names:
            assert names[number].removeprefix("? ") in texts(page, "h2")[0]
            assert shares[number] in texts(page, ".er-reasons li")[-1]
            assert texts(page, "section:first-of-type .er-number")[: len(shares)] == shares
            own = reply["ranking"][number]
            assert texts(page, "blockquote")[0].split() == own["evidence"].split()
            assert texts(page, ".er-source")[0].startswith(own["file"])
        follow(page, "Back to the answers")


def test_the_reasons_give_the_words_the_type_and_the_cell(page):
    put(page, "What is the weekly fee for Tern?")
    follow(page, "^Why")
    reasons = " ".join(texts(page, ".er-reasons li"))
    assert "words of the question: “Tern”, “Weekly fee”" in reasons
    assert "in the row “Tern”, in the column “Weekly fee”" in reasons
    assert "asks for a sum of money, and “$70” is one" in reasons


def test_typing_replaces_the_last_question_and_back_restores_it(page):
    for question in QUESTIONS[:2]:
        put(page, question)
        assert texts(page, "h1") == [page.input_value("#question")] == [question]
    page.go_back()
    assert texts(page, "h1") == [page.input_value("#question")] == [RENT]


def test_one_file_can_be_asked(page, folder):
    page.select_option("#file", label="old-leases/gallery.html")
    page.focus("#question")
    put(page, "What is the monthly rent?")
    assert texts(page, "mark")[0] == "$3,400" and not texts(page, ".er-unread")
    follow(page, "^Why")
    assert "$3,400" in texts(page, "h2")[0]
    page.select_option("#file", label="All documents")
    page.get_by_role("textbox").select_text()
    put(page, RENT)
    follow(page, "Ask only this file")
    assert page.input_value("#file") == str(folder / "leases/bakery.txt")


def test_what_was_not_read_is_beside_the_answer(page):
    put(page, RENT)
    assert "broken.docx" in page.locator(".er-claim + .er-unread").text_content()


def test_a_pdf_is_linked_at_its_page(page, home, folder):
    put(page, "Who sold the Thornby mill?")
    link = page.get_by_role("link", name="mill.pdf, page 2").first.get_attribute("href")
    reply = page.request.get(home + link[1:])
    assert link.endswith("#page=2") and reply.headers["content-type"] == "application/pdf"
    assert reply.body() == (folder / "mill.pdf").read_bytes()


def test_a_web_page_is_shown_as_text_and_otherwise_only_saved(page):
    put(page, "Who runs the Juniper Kiosk?")
    follow(page, "kiosk.html")
    assert texts(page, "mark:target") == ["Ida Fox"] and page.locator("script").count() == 0
    with page.expect_download() as saved:
        page.get_by_role("link", name="Get the file itself").click()
    assert (saved.value.suggested_filename, saved.value.path().read_text()) == ("kiosk.html", ACTIVE)
    assert page.title() != "run"


@pytest.mark.parametrize("name", [".private.txt", "../outside.txt", "link.txt", "broken.docx", "leases"])
def test_only_indexed_documents_are_served(page, home, folder, name):
    for route in ("file", "source"):
        assert page.goto(f"{home}{route}?{urlencode({'name': folder / name})}").status == 404
        assert texts(page, "h1") == ["There is no such document"]


def test_a_file_replaced_since_it_was_read_is_not_served(tmp_path):
    (path := tmp_path / "note.txt").write_text("Ann Lee left.")
    files = ServedFiles(build_index(path))
    path.write_text("Something else.")
    with pytest.raises(NotServedError, match="ask again"):
        files.open(str(path))


@pytest.mark.parametrize("address", ["anwsers", "ask", "?q=Who&why=first", "file"])
def test_a_mistyped_address_gets_the_question_box(page, home, address):
    assert page.goto(home + address).status >= 400
    assert texts(page, "h1") == ["There is no page at this address"] and page.is_visible("#question")
    assert page.request.get(home + address).json()["detail"]
