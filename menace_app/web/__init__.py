"""The play page. The browser only draws: every rule and every agent runs here."""

from menace_app.web.routes import create_app
from menace_app.web.server import serve

__all__ = ["create_app", "serve"]
