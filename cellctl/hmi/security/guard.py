"""The rules that every request passes before it is routed.

They are middleware, not dependencies of each route, so that no route can forget them, and so that
nothing a stranger sends is parsed.
"""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cellctl.hmi.errors import error_response
from cellctl.hmi.security import access
from cellctl.hmi.security.audit import Audit
from cellctl.hmi.security.origins import Origins
from cellctl.hmi.security.sessions import Sessions, User

_LARGEST_BODY = 16 * 1024  # bytes; the longest password fits with every character escaped
LARGEST_HEAD = 32 * 1024  # the browser adds the cookies of other programs on this computer

_TOO_LARGE = f"The request body is over {_LARGEST_BODY} bytes."

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under no-referrer, some browsers send "Origin: null"
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # neither an old state nor the page of an older release
}


class Guard:
    def __init__(self, app: ASGIApp, sessions: Sessions, origins: Origins, audit: Audit) -> None:
        self._app = app
        self._sessions = sessions
        self._origins = origins
        self._audit = audit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "http" and (refusal := await self._refusal(Request(scope))):
            answer = error_response(refusal.status_code, refusal.detail)
        await answer(scope, _with_size_limit(receive), _with_headers(send))

    async def _refusal(self, request: Request) -> HTTPException | None:
        method, path = request.method, request.scope["path"]
        user = self._sessions.use(token_of(request), acting=method == "POST")
        request.state.user = user
        if why := self._origins.refusal(request):
            refusal: HTTPException | None = HTTPException(403, why)
        else:
            refusal = access.refusal(method, path, user) or _oversized(request)
        if refusal and refusal.status_code == 403:
            action, name = access.action_name(method, path), user.name if user else ""
            await self._audit.forbidden(action, name, address_of(request), refusal.detail)
        return refusal


def address_of(request: Request) -> str:
    """Return the peer's own address. No forwarding header is believed."""
    return request.client.host if request.client else ""


def token_of(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _oversized(request: Request) -> HTTPException | None:
    head = len(request.scope["path"]) + len(request.scope["query_string"])
    if head + sum(len(name) + len(value) for name, value in request.headers.raw) > LARGEST_HEAD:
        return HTTPException(431, f"The request's headers are over {LARGEST_HEAD} bytes.")
    # The server has already refused a length that is no number.
    if int(request.headers.get("Content-Length", 0)) > _LARGEST_BODY:
        return HTTPException(413, _TOO_LARGE)
    return None


def _with_size_limit(receive: Receive) -> Receive:
    size = 0

    async def limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > _LARGEST_BODY:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return limited


def _with_headers(send: Send) -> Send:
    async def stamped(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return stamped


async def _caller(request: Request) -> User:
    user: User = request.state.user
    return user


Caller = Annotated[User, Depends(_caller)]

# Enforces nothing: it marks a route in the OpenAPI document as needing a token.
NEEDS_TOKEN = Depends(HTTPBearer(auto_error=False))
