"""Who is answered, which browser is asking, and what every answer carries."""

import re
import secrets
from typing import Any

from flask import Flask, Response, abort, g, render_template, request
from werkzeug.exceptions import HTTPException

from menace_app.web.inputs import MAX_UPLOAD
from menace_app.web.sharing import LOOPBACK, Invitation
from menace_gym import InputError

BROWSER, YEAR = "menace-browser", 365 * 24 * 3600
"""The cookie that names a browser is the same on every port, so it finds its machines on any."""
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
UNINVITED = "You need today's join code. Scan the QR code, or load the page again and type it."
ASK_FOR_CODE = "Type today's join code, which is shown with the QR code."
WRONG_CODE = "That is not today's join code. Look at it again: it is new each time."
LOOKS = ("/static/style.css", "/static/icon.svg")
"""The page that asks for the code needs these."""


def guard(app: Flask, invitation: Invitation | None) -> None:
    hosts = [LOOPBACK, "localhost", *(invitation.addresses if invitation else ())]
    app.config.update(TRUSTED_HOSTS=hosts, MAX_CONTENT_LENGTH=MAX_UPLOAD)
    app.before_request(_own_origin_only)
    if invitation:
        app.before_request(lambda: _invited_only(invitation))
    app.after_request(_finish)
    app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(HTTPException, _refusal)


def browser() -> str:
    """The token of the browser that is asking. One that has none is given one."""
    token = request.cookies.get(BROWSER, "")
    g.browser = token if re.fullmatch(r"[\w-]{43}", token) else secrets.token_urlsafe(32)
    return str(g.browser)


def port() -> str:
    return str(request.environ["SERVER_PORT"])


def _own_origin_only() -> None:
    own = request.host_url.rstrip("/")
    other_port = (request.host.partition(":")[2] or "80") != port()
    other_origin = request.headers.get("Origin", own) != own
    other_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if other_port or other_origin or (other_site and request.path.startswith("/api/")):
        abort(403, "This server answers its own page only.")


def _invited_only(invitation: Invitation) -> tuple[str, int] | None:
    typed = request.args.get("code", "")
    if invitation.admits(typed):
        g.code = invitation.code
    elif not invitation.admits(request.cookies.get(_code_cookie(), "")):
        if request.path == "/":
            words = WRONG_CODE if typed else ASK_FOR_CODE
            return render_template("refusal.html", words=words, needs_code=True), 403
        if request.path not in LOOKS:
            abort(403, UNINVITED)
    return None


def _code_cookie() -> str:
    """Browsers share cookies between ports, and two servers may be running."""
    return f"menace-code-{port()}"


def _finish(response: Response) -> Response:
    response.headers.update(HEADERS)
    if "browser" in g:
        response.set_cookie(BROWSER, g.browser, YEAR, httponly=True, samesite="Strict")
    if "code" in g:
        response.set_cookie(_code_cookie(), g.code, httponly=True, samesite="Strict")
    return response


def _refusal(error: HTTPException) -> tuple[Any, int]:
    too_large = f"That is too large: a machine's file has at most {MAX_UPLOAD:,} bytes."
    words = too_large if error.code == 413 else error.description
    if request.path == "/":  # A person is reading this, and not the page's script.
        return render_template("refusal.html", words=words), error.code or 500
    return {"error": words}, error.code or 500
