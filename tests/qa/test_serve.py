"""One real server on loopback, asked over HTTP and in a browser."""

import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from entityrank import InputError, serve

SCRIPT = "<script>document.title='run'</script>"
WHO = "Who signed the lease?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "<img src=x>.txt").write_text(f"Ann Lee signed the lease in May. The note says {SCRIPT} twice.")
    (folder / "ship.txt").write_text("Bob Roe bought a ship from Cy Young.")
    return folder


@pytest.fixture(scope="module")
def port(folder, serving):
    with serving(folder, "--allow-host", "docs.test") as port:
        yield port


@pytest.fixture
def request_of(port):
    def send(path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(
            "POST" if body else "GET", path, body, {"Content-Type": "application/json", **headers}
        )
        with connection.getresponse() as response:
            return response.status, json.load(response)

    return send


def test_ask_gives_the_json_of_the_command_and_is_described(request_of, folder, cli):
    status, reply = request_of("/ask", {"question": WHO})
    assert (status, reply["answer"]) == (200, "Ann Lee")
    assert reply == json.loads(cli("ask", WHO, folder, "--json").out)
    schemas = request_of("/openapi.json")[1]["components"]["schemas"]
    assert schemas["Reply"]["properties"].keys() == reply.keys()
    assert schemas["RankedAnswer"]["properties"].keys() == reply["ranking"][0].keys()
    assert request_of("/health") == (200, {"status": "ok", "documents": 2, "passages": 2})


def test_clients_at_once_get_the_serial_answers(request_of):
    bodies = [{"question": each} for each in (WHO, "___ bought a ship")] * 8
    with ThreadPoolExecutor(8) as clients:
        replies = list(clients.map(lambda body: request_of("/ask", body), bodies))
    assert replies == [request_of("/ask", body) for body in bodies[:2]] * 8


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"question": WHO, "model": "cnn"}, 422),
        ({"question": WHO, "documents": ["elsewhere"]}, 422),
        ({"question": WHO, "file": "elsewhere"}, 404),
        ({"question": "???"}, 422),
        ({"question": "___ and ___"}, 422),
        ({"question": WHO, "passages": 10**6}, 422),
        ({"question": WHO, "min_probability": float("nan")}, 422),
        (b"{", 422),
        ({"question": "word " * 13_000}, 413),
        (iter([b" " * 33_000] * 2), 413),  # in chunks, so with no stated length
    ],
)
def test_a_bad_request_is_refused(request_of, body, status):
    found, reply = request_of("/ask", body)
    assert (found, bool(reply["detail"])) == (status, True)


def test_the_host_header_is_checked(request_of):
    ours, others = (
        ["localhost:1", "[::1]:1", "DOCS.test"],
        ["other.test", "localhost.other.test", "192.0.2.1", ""],
    )
    assert [request_of("/health", Host=host)[0] for host in ours + others] == [200] * 3 + [400] * 4


def test_the_page_works_by_keyboard_and_runs_no_document(browser, port):
    with browser.new_context(viewport={"width": 340, "height": 700}, color_scheme="dark") as context:
        page, requests, home = context.new_page(), [], f"http://127.0.0.1:{port}/"
        page.on("request", lambda request: requests.append(request.url))

        def press(key):
            with page.expect_navigation():
                page.keyboard.press(key)
            page.wait_for_selector("input:focus")
            assert page.locator("script, img").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 340

        page.goto(home)
        page.wait_for_selector("input:focus")
        page.keyboard.type(WHO)
        press("Enter")
        first = page.locator(".er-answers li").first
        assert first.locator("mark").inner_text() == "Ann Lee"
        assert SCRIPT in first.inner_text()
        assert "<img src=x>.txt, line 1" in first.inner_text()
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"

        for _ in ("button", "choice of file", "source", "why"):
            page.keyboard.press("Tab")
        assert page.locator("a:focus").inner_text() == "Why it won"
        press("Enter")
        assert page.locator("mark").inner_text() == "Ann Lee"
        assert "<img src=x>.txt" in page.locator(".er-source").inner_text()
        assert all(url.startswith(home) for url in requests)


def test_each_reply_is_of_the_files_as_they_are(request_of, folder):
    def answer():
        return request_of("/ask", {"question": "___ ploughed the farm"})[1]["answer"]

    for name in ("Di Ng", "Ed Wu"):
        (folder / "farm.txt").write_text(f"{name} ploughed the farm.")
        assert (answer(), request_of("/health")[1]["documents"]) == (name, 3)
    (folder / "farm.txt").unlink()
    assert answer() is None


def test_a_taken_port_is_explained(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="choose another"):
        serve(folder, port=taken.getsockname()[1])


def test_another_host_gets_a_warning(folder, monkeypatch, caplog):
    class Unbound(socket.socket):
        def getsockname(self):
            return "0.0.0.0", 8377

    monkeypatch.setattr("socket.create_server", lambda *address, family: Unbound())
    monkeypatch.setattr("uvicorn.Server.run", lambda self, sockets: None)
    serve(folder, host="0.0.0.0", model="frequency")
    assert "no authentication" in caplog.text
