"""Serves the page and the other routes on one port."""

from hashlib import sha256
from importlib.resources import files
from secrets import compare_digest

import gradio as gr
from gradio.context import LocalContext
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from ..api.routes import MAX_BODY_BYTES, api_routes
from ..paths import ASSETS
from ..visitors import Visitors
from .analyses import MAX_UPLOAD_BYTES, analysis_routes
from .page import build_page

WEB = ASSETS / "web"


def launch(
    visitors: Visitors, host: str | None, port: int | None, password: str | None = None
) -> tuple[gr.Blocks, str]:
    """Returns the running page and its address."""

    async def plotly(_: Request) -> Response:
        return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))

    # The path changes with the files, so no browser keeps an old script after an upgrade.
    version = sha256(b"".join(path.read_bytes() for path in sorted(WEB.glob("*.*")))).hexdigest()[:8]
    static = f"ui/{version}"
    routes = [
        *api_routes(visitors, only_page_keys=bool(password)),
        *analysis_routes(visitors),
        Route(f"/{static}/plotly.js", plotly),
        Mount(f"/{static}", StaticFiles(directory=WEB)),
    ]
    head = [f'<link rel="stylesheet" href="{static}/{path.name}">' for path in sorted(WEB.glob("*.css"))]
    head += [f'<link rel="modulepreload" href="{static}/{path.name}">' for path in sorted(WEB.glob("*.js"))]

    page = build_page(visitors, static)
    # The page queues no events, and an idle queue that wakes every millisecond slows the model by a fifth.
    page._queue.sleep_when_free = page._queue.progress_update_sleep_when_free = 1
    _, address, _ = page.launch(
        server_name=host,
        server_port=port,
        app_kwargs={"routes": routes, "middleware": [Middleware(_limit_bodies), Middleware(_name_the_visitor)]},
        head="".join(head),
        theme=gr.themes.Base(font=["system-ui"], font_mono=["monospace"]),
        favicon_path=WEB / "icon.svg",
        auth=(lambda _, given: compare_digest(given.encode(), password.encode())) if password else None,
        auth_message="Prefix Lab. Type any user name, and the class's password.",
        footer_links=[],
        ssr_mode=False,  # with it, a Node proxy would hide our routes
        run_history=False,
        enable_monitoring=False,
        max_file_size=1,  # Gradio always has an upload route, and the page needs none
        prevent_thread_lock=True,
        quiet=True,
    )
    return page, address


def _limit_bodies(app: ASGIApp) -> ASGIApp:
    """The API applies the same limit itself, in each provider's own words."""
    limited = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
    others: dict[str, ASGIApp] = {"v1": app, "analyse": RequestBodyLimitMiddleware(app, MAX_UPLOAD_BYTES)}

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        await others.get(scope.get("path", "")[1:].partition("/")[0], limited)(scope, receive, send)

    return choose


def _name_the_visitor(app: ASGIApp) -> ASGIApp:
    """ZeroGPU looks in Gradio's context for whose quota to use, and Gradio fills that in for its own routes only."""

    async def named(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            LocalContext.request.set(gr.Request(Request(scope)))  # type: ignore[arg-type,unused-ignore]
        await app(scope, receive, send)

    return named
