"""What a request must pass before the application sees it."""

from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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


class Guard:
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
