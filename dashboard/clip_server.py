"""Streams local clips to the browser from disk. `st.video` would read each whole on every rerun."""

import secrets
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

# Only a clip that a page has shown can be asked for, under a name that nobody can guess.
_tokens: dict[Path, str] = {}
_paths: dict[str, Path] = {}


def url_of(path: Path) -> str:
    """Returns the address at which this server streams the clip."""
    token = _tokens.setdefault(path, secrets.token_urlsafe())
    _paths[token] = path
    return f"./clips/{token}"


def _stream(request: Request) -> Response:
    path = _paths.get(request.path_params["token"])
    if path is None or not path.is_file():
        return Response(status_code=404)
    kind = "video/webm" if path.suffix.lower() in (".webm", ".mkv") else "video/mp4"
    return FileResponse(path, media_type=kind, headers={"X-Content-Type-Options": "nosniff"})


ROUTES = [Route("/clips/{token}", _stream)]
