"""The routes of `serve`, and what a request must pass to reach them. A request can name only a served file."""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, create_model
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from entityrank.errors import InputError
from entityrank.qa.answers import Answer, Answers
from entityrank.qa.ask import Inquiry, inquire
from entityrank.qa.defaults import PASSAGES, TOP
from entityrank.qa.index import Index, opened_index
from entityrank.qa.index.collection import Unreadable
from entityrank.qa.server.page import POLICY, NotServedError, Page, ServedFiles, is_pdf
from entityrank.ranking.abstention import Status
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer

MOST_REQUEST_BYTES = 64_000  # room for the longest question, with every character escaped
_TOO_LARGE = f"the request is over the limit of {MOST_REQUEST_BYTES:,} bytes; send one question"
_NO_PAGE = "There is no page at this address", "It may be mistyped. Ask your question in the box above."
_HEADERS = {
    "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


class RequestGuard:
    """Refuses large requests, and Host headers that could be another site's name pointed at this machine."""

    def __init__(self, app: ASGIApp, names: Iterable[str], any_address: bool) -> None:
        self._app, self._any_address = app, any_address
        self._names = {"localhost", *map(str.lower, filter(None, names))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MOST_REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        if not self._is_ours(headers.get("host", "")):
            cause = "this Host is not the server's; add it with --allow-host"
            app = (
                PlainTextResponse(cause, 400)
                if _is_from_browser(headers)
                else JSONResponse({"detail": cause}, 400)
            )
        elif int(headers.get("content-length", 0)) > MOST_REQUEST_BYTES:
            app = JSONResponse({"detail": _TOO_LARGE}, 413)
        await app(scope, counted, with_headers)

    def _is_ours(self, host: str) -> bool:
        name = (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()
        try:
            return name in self._names or ip_address(name).is_loopback or self._any_address
        except ValueError:
            return False


Value = TypeVar("Value")


class AskRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(
        description="A plain question, or a statement with one blank (___).", examples=["Who signed?"]
    )
    file: str = Field(default="", description="Ask only this served file, named as in a reply.")
    top: int = Field(default=TOP, ge=1, le=50, description="The most answers to list.")
    passages: int = Field(default=PASSAGES, ge=1, le=20, description="The most passages to read.")
    min_probability: float | None = Field(default=None, ge=0, le=1, description="By default the server's.")


_ANSWER_FIELDS: dict[str, Any] = {
    each.name: (each.type, ...) for each in fields(Answer) if each.name[0] != "_"
}
RankedAnswer: Any = create_model("RankedAnswer", **_ANSWER_FIELDS)


class Reply(BaseModel):
    """What `entityrank ask --json` prints. `answer` is null unless `status` is sure."""

    id: str
    question: str
    status: Status
    answer: str | None
    guess: str | None
    items: list[str]
    probability: float | None
    evidence: str | None
    file: str | None
    no_answer_probability: float | None
    model: str
    note: str
    snapshot: str | None
    ranking: list[RankedAnswer]
    unreadable: list[Unreadable]


class Service:
    """One thread does all the answering, in turn: a spaCy pipeline cannot be shared, and memory stays flat."""

    def __init__(self, index: Index, model: str | Path | Scorer | None, min_probability: float) -> None:
        self.index, self._min_probability = index, min_probability
        self._name = str(model) if isinstance(model, str | Path) else None
        self._scorer = load_scorer(model) if isinstance(model, str | Path) else model
        self._thread = ThreadPoolExecutor(1)
        opening = now.passage(0).text if len(now := self.files_now().index) else "it"
        words = " ".join(opening.replace("_", " ").split()[:20])[:100]
        for question in (f"Who {words}?", f"{words} ___ it"):  # loads the models
            with suppress(InputError):
                self._thread.submit(self.ask, AskRequest(question=question)).result()

    async def run(self, work: Callable[..., Value], *arguments: Any) -> Value:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    def ask(self, asked: AskRequest) -> Answers:
        return self._inquire(asked, self.files_now()).answers

    def files_now(self) -> ServedFiles:
        return ServedFiles(opened_index([self.index], None, None))

    def page(self, question: str, file: str, why: int | None) -> str:
        page = Page(files := self.files_now(), question, file)
        if not question.strip():
            return page.home()
        return page.result(lambda: self._inquire(AskRequest(question=question, file=file), files), why)

    def _inquire(self, asked: AskRequest, files: ServedFiles) -> Inquiry:
        least = self._min_probability if asked.min_probability is None else asked.min_probability
        index = files.index_of(asked.file) if asked.file else files.index
        found = inquire(
            asked.question, [index], self._scorer, least, asked.top, asked.passages, compiled=True
        )
        return found._replace(answers=replace(found.answers, model=self._name or found.answers.model))


def make_app(service: Service) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the network.
    app = FastAPI(title="entityrank", version=version("entityrank"), docs_url=None, redoc_url=None)

    @app.post("/ask", response_model=Reply, summary="Answer a question from the served documents")
    async def answer(asked: AskRequest) -> Response:
        answers = await service.run(service.ask, asked)
        return _json(answers.to_record())

    @app.get("/health", summary="Say that the server is up, and what it holds")
    async def health() -> dict[str, str | int]:
        index = (await service.run(service.files_now)).index
        return {"status": "ok", "documents": index.documents, "passages": len(index)}

    @app.get("/", include_in_schema=False)
    async def page(q: str = "", file: str = "", why: int | None = None) -> Response:
        return HTMLResponse(await service.run(service.page, q, file, why))

    @app.get("/source", include_in_schema=False)
    async def source(
        name: str, record: str = "", start: int = 0, end: int = 0, q: str = "", file: str = ""
    ) -> Response:
        page = Page(await service.run(service.files_now), q, file)
        return HTMLResponse(await service.run(page.source, name, record, start, end))

    @app.get("/file", include_in_schema=False)
    async def download(name: str) -> Response:
        """Only a PDF is shown, by the browser's own viewer. Any other file is saved, and so cannot run here."""
        stream = await service.run(lambda: service.files_now().open(name))
        kind, use = (
            ("application/pdf", "inline") if is_pdf(name) else ("application/octet-stream", "attachment")
        )
        disposition = f"{use}; filename*=utf-8''{quote(PurePath(name).name, errors='replace')}"
        return StreamingResponse(
            _chunks(stream), media_type=kind, headers={"content-disposition": disposition}
        )

    async def refusal(request: Request, status: int, detail: Any, title: str, line: str) -> Response:
        if not _is_from_browser(request.headers):
            return _json({"detail": detail}, status)
        page = await service.run(lambda: Page(service.files_now()).message(title, [line]))
        return HTMLResponse(page, status)

    @app.exception_handler(HTTPException)
    async def unknown(request: Request, error: HTTPException) -> Response:
        response = await refusal(request, error.status_code, error.detail, *_NO_PAGE)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(NotServedError)
    async def not_served(request: Request, error: NotServedError) -> Response:
        return await refusal(request, 404, str(error), "There is no such document", str(error))

    @app.exception_handler(InputError)
    async def unusable(request: Request, error: InputError) -> Response:
        return _json(
            {"detail": [{"loc": ["body", "question"], "msg": str(error), "type": "value_error"}]}, 422
        )

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        # Without the input, which may be no valid JSON itself.
        detail = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
        return await refusal(request, 422, detail, *_NO_PAGE)

    return app


def _is_from_browser(headers: Headers) -> bool:
    return "text/html" in headers.get("accept", "")


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        yield from iter(partial(stream.read, 1 << 20), b"")


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
