"""Lets a view check permission and leave the sending of a large file, with Range, to the event loop."""

from contextlib import aclosing
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from django.http import HttpResponse
from starlette.datastructures import Headers
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

if TYPE_CHECKING:
    import httpx

HEADER = "x-sendfile"
RELAYED = ("content-length", "content-range", "accept-ranges", "etag", "last-modified")


def send_file(address: str, content_type: str) -> HttpResponse:
    """`address` is a path, or the URL of an object in a bucket. Neither reaches the browser."""
    return HttpResponse(content_type=content_type, headers={HEADER: quote(address)})


class _LargeChunks(FileResponse):
    chunk_size = 512 * 1024


class SendFile:
    """ASGI middleware that replaces a `send_file` response with the file."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: dict[str, str] = {}

        async def intercept(message: Message) -> None:
            if message["type"] == "http.response.start" and HEADER in (found := Headers(raw=message["headers"])):
                headers.update(found)
            if not headers:
                await send(message)

        await self.app(scope, receive, intercept)
        if not headers:
            return
        headers.pop("content-length", None)
        address = unquote(headers.pop(HEADER))
        if address.startswith(("http://", "https://")):
            await self._relay(address, headers, scope, receive, send)
        else:
            await _LargeChunks(address, headers=headers)(scope, receive, send)

    @cached_property
    def _client(self) -> "httpx.AsyncClient":
        import httpx

        return httpx.AsyncClient(timeout=30, limits=httpx.Limits(max_connections=None))

    async def _relay(self, url: str, headers: dict[str, str], scope: Scope, receive: Receive, send: Send) -> None:
        import httpx

        asked = {name: value for name, value in Headers(scope=scope).items() if name in ("range", "if-range")}
        request = self._client.build_request("GET", url, headers=asked | {"accept-encoding": "identity"})
        try:
            stored = await self._client.send(request, stream=True)
        except httpx.TransportError:
            await Response(status_code=503)(scope, receive, send)
            return
        async with aclosing(stored):
            if stored.is_success:
                headers |= {name: stored.headers[name] for name in RELAYED if name in stored.headers}
                reply: Response = StreamingResponse(stored.aiter_raw(), stored.status_code, headers)
            else:
                reply = Response(status_code=416 if stored.status_code == 416 else 502)
            await reply(scope, receive, send)
