"""The routes of `serve`, and what a request must pass to reach them. No request names a path or a model."""

import asyncio
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, ConfigDict, Field, create_model
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from entityrank._runtime.limits import MOST_QUESTION_CHARACTERS
from entityrank.analysis.explanation import explain
from entityrank.errors import InputError
from entityrank.qa.answers import Answer, Answers
from entityrank.qa.ask import ask, shipped_scorer
from entityrank.qa.collection import Unreadable
from entityrank.qa.defaults import PASSAGES, TOP
from entityrank.qa.index import Index, opened_index
from entityrank.ranking.abstention import Status
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer
from entityrank.report.elements import Report
from entityrank.report.html import render_html

MOST_REQUEST_BYTES = 64_000  # room for the longest question, with every character escaped
_TOO_LARGE = f"the request is over the limit of {MOST_REQUEST_BYTES:,} bytes; send one question"
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    ),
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
            app = JSONResponse({"detail": "this Host is not the server's; add it with --allow-host"}, 400)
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
        opening = now.passage(0).text if len(now := self.index_now()) else "it"
        words = " ".join(opening.replace("_", " ").split()[:20])[:100]
        for question in (f"Who {words}?", f"{words} ___ it"):  # loads the models
            with suppress(InputError):
                self._thread.submit(self.ask, AskRequest(question=question)).result()

    async def run(self, work: Callable[..., Value], *arguments: Any) -> Value:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    def ask(self, asked: AskRequest) -> Answers:
        least = self._min_probability if asked.min_probability is None else asked.min_probability
        settings: dict[str, Any] = {"top": asked.top, "passages": asked.passages, "min_probability": least}
        answers = ask(asked.question, self.index, model=self._scorer, compiled=True, **settings)
        return replace(answers, model=self._name or answers.model)

    def index_now(self) -> Index:
        return opened_index([self.index], None, None)

    def page(self, question: str, why: int | None) -> str:
        """The question box, with the answers or with the reasons for one of them."""
        show = partial(
            render_html,
            whole_page=True,
            question=question,
            most=MOST_QUESTION_CHARACTERS,
            is_why=why is not None,
        )
        if not question.strip():
            index = self.index_now()
            summary = [
                f"{index.documents:,} document(s). Ask a plain question, or leave a blank: ___ signed the lease.",
                *filter(None, [index.snapshot_note]),
                *(f"Not read: {each.file}: {each.reason}" for each in index.unreadable),
            ]
            return show("report.html", report=Report("Ask your documents", summary, []))
        try:
            result: Any = self.ask(AskRequest(question=question))
        except InputError as error:
            return show("report.html", report=Report("This question cannot be answered", [str(error)], []))
        if why is not None and 0 <= why < len(result.ranking):
            (example, name), scorer = (
                result.ranking[why]._source,
                self._scorer or shipped_scorer(result.model),
            )
            result = explain(scorer, example)
            if result.winner and result.winner.candidate != name:
                with suppress(InputError):  # of two models, only the other may have found it
                    result = explain(scorer, example, against=name)
        return show(result._page, report=result._report(), result=result)


def make_app(service: Service) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the network.
    app = FastAPI(title="entityrank", version=version("entityrank"), docs_url=None, redoc_url=None)

    @app.post("/ask", response_model=Reply, summary="Answer a question from the served documents")
    async def answer(asked: AskRequest) -> Response:
        answers = await service.run(service.ask, asked)
        return _json(answers.to_record())

    @app.get("/health", summary="Say that the server is up, and what it holds")
    async def health() -> dict[str, str | int]:
        index = await service.run(service.index_now)
        return {"status": "ok", "documents": index.documents, "passages": len(index)}

    @app.get("/", include_in_schema=False)
    async def page(q: str = "", why: int | None = None) -> Response:
        return HTMLResponse(await service.run(service.page, q, why))

    @app.exception_handler(InputError)
    async def unusable(request: Request, error: InputError) -> Response:
        return _json(
            {"detail": [{"loc": ["body", "question"], "msg": str(error), "type": "value_error"}]}, 422
        )

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        # Without the input, which may be no valid JSON itself.
        return _json(
            {"detail": [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]}, 422
        )

    return app


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
