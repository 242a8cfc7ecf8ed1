"""Refusing requests that do not come from the page itself, or that are too large."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

MAX_BODY_BYTES = 1024
# Any port, since an SSH tunnel may give the server another.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str) -> Response:
    """The form that every error takes."""
    return JSONResponse({"detail": message}, status)


def _objection(request: Request) -> Response | None:
    headers = request.headers
    host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
    # Another site's page can reach this port, also under a name of its own that leads here.
    if not _LOCAL_HOST.fullmatch(host):
        return refusal(403, "This server answers only to the hosts 127.0.0.1 and localhost.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "This server answers only to its own page, not to another origin.")
    if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,20}", length):
        return refusal(411, "A request with a body must give its Content-Length.")
    if int(length) > MAX_BODY_BYTES:
        return refusal(413, f"A request's body may have at most {MAX_BODY_BYTES} bytes.")
    return None


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Middleware that checks a request before its body is read."""
    response = _objection(request) or await answer(request)
    response.headers.update(_HEADERS)
    return response
