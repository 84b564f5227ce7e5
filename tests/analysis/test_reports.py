"""The reports as a user meets them: in a terminal, in a browser and in Jupyter."""

from dataclasses import replace
from pathlib import Path

import pytest

from entityrank import EntityRanker, Example, ablate, audit, compare, explain, load_scorer

pytestmark = pytest.mark.slow

SCRIPT = "<script>document.title='ran'</script>"
NAME = '"><img src=x>[bold]Bo[/red]:smile:{{7*7}}'
AWKWARD = Example(
    f"Ada typed {SCRIPT} & left.\n\n{NAME} met {NAME} at {'x' * 200} . \x1b[2J Ada  stayed in\ud800 .",
    f"___ typed {SCRIPT} \x1b[31m",
    id=NAME,
    answers=(NAME,),
    candidates=("Ada", NAME),
    language="en",
    tokenized=True,
)
REPORTS = ("ablation", "audit", "comparison", "explanation", "awkward explanation")


@pytest.fixture(scope="module")
def results(news):
    doubted = [AWKWARD, replace(AWKWARD, answers=("Ada",))]
    return {
        "ablation": ablate(news.table, valid=news.dev, ranker=EntityRanker(learner="linear")),
        "audit": audit([*doubted, *news.dev], models={NAME: news.ranker}),
        "comparison": compare({NAME: news.ranker, SCRIPT: load_scorer("frequency")}, news.dev),
        "explanation": explain(news.ranker, news.dev[0]),
        "awkward explanation": explain(news.ranker, AWKWARD),
    }


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


def show(page, result, folder):
    result.save_html(folder / "report.html")
    page.goto((folder / "report.html").as_uri())


def channels(colour):
    return [float(part) for part in colour[colour.index("(") + 1 : -1].split(",")]


@pytest.mark.parametrize("name", REPORTS)
def test_a_page_stands_alone_and_fits_any_screen(results, page, tmp_path, name):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    show(page, results[name], tmp_path)
    assert (requests, errors) == ([page.url], [])
    assert page.locator("script, img, link").count() == 0
    for width in (1100, 360):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".er-scroll").evaluate_all(
            "all => all.every(e => e.scrollWidth <= e.clientWidth)"
        )
        assert max(page.locator(".er-bar").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")) > 10
    for scheme, sign in (("light", 1), ("dark", -1)):
        page.emulate_media(color_scheme=scheme)
        paper = channels(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        ink = channels(page.evaluate("getComputedStyle(document.querySelector('td')).color"))
        assert all(sign * (behind - before) > 180 for behind, before in zip(paper, ink, strict=True))


@pytest.mark.parametrize("name", ["ablation", "audit"])
def test_the_bars_of_a_table_share_one_axis(results, page, tmp_path, name):
    show(page, results[name], tmp_path)
    zeros = page.locator("table").first.locator(".er-zero")
    assert len(set(zeros.evaluate_all("lines => lines.map(line => line.getBoundingClientRect().x)"))) == 1


def test_a_passage_with_a_script_stays_text(results, page):
    # Jupyter's fragment has no content policy, so only the escaping protects it.
    page.set_content(results["awkward explanation"]._repr_html_())
    assert page.locator(".er-passage").text_content() == AWKWARD.passage.replace("\ud800", "?")
    assert SCRIPT in page.locator("h1").text_content()
    assert page.locator(".er-passage .er-mention").last.get_attribute("title").startswith("Ada: ")
    assert (page.title(), page.locator("script, img").count()) == ("", 0)


def test_mentions_are_shaded_and_matches_marked(page, tmp_path):
    story = Example("Bo met Cy. Ada repaired engines. Ada and Bo thanked Ada.", "___ repairs the engine")
    show(page, explain(load_scorer("frequency"), story), tmp_path)
    passage = page.locator(".er-passage")
    colours = passage.locator(".er-mention").evaluate_all(
        "spans => spans.map(span => [span.textContent, getComputedStyle(span).backgroundColor])"
    )
    strength = {name: channels(colour)[3] for name, colour in colours}
    assert strength["Ada"] > strength["Bo"] > strength["Cy"]
    assert passage.locator(".er-winner").all_text_contents() == ["Ada"] * 3
    assert passage.locator(".er-rival").all_text_contents() == ["Bo"] * 2
    assert passage.locator(".er-matched").all_text_contents() == ["repaired engines"]
    assert passage.locator(".er-evidence").all_text_contents() == ["Ada repaired engines."]


def test_bars_are_as_long_as_their_contributions(results, page, tmp_path):
    explanation = results["explanation"]
    show(page, explanation, tmp_path)
    bars = page.locator("table", has_text="Adds to the lead").locator(".er-bar")
    widths = bars.evaluate_all("bars => bars.map(bar => bar.getBoundingClientRect().width)")
    sizes = [abs(each.difference) for each in explanation.contributions]
    assert widths == pytest.approx([widths[0] * size / sizes[0] for size in sizes], abs=0.5)


@pytest.mark.parametrize("name", ["audit", "comparison", "awkward explanation"])
def test_a_users_text_stays_text(results, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    text, fragment = str(results[name]), results[name]._repr_html_()
    assert NAME in text and SCRIPT in text
    assert "\x1b" not in text and text.encode()
    assert "<script" not in fragment and "<img" not in fragment and "<html" not in fragment


def test_a_ranking_renders_in_jupyter():
    names = [NAME, *(f"Name{number}" for number in range(12))]
    (ranking,) = load_scorer("frequency").rank([replace(AWKWARD, candidates=tuple(names))])
    fragment = ranking._repr_html_()
    assert "&lt;img src=x&gt;" in fragment and "<img" not in fragment
    assert f"{ranking.probabilities[0]:.1%}" in fragment and "3 more" in fragment


def test_a_failed_save_keeps_the_old_page(results, tmp_path, monkeypatch):
    def fill_the_disk(path, text, encoding):
        path.write_bytes(b"half")
        raise OSError("no space left")

    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        results["ablation"].save_html(tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
