"""The Gradio page: one HTML component, whose script calls the functions below."""

import re
import time
from typing import Any

import gradio as gr
from pydantic import ConfigDict, ValidationError, validate_call

from ..errors import Refusal
from ..paths import ASSETS
from ..visitors import Visitor, Visitors
from . import actions
from .views import View

KEY = re.compile(r"pl-[0-9a-f]{32}")  # made in the browser; too long to guess
POLL_SECONDS, LOADING_POLL_SECONDS = 20, 0.4
QUIET_SECONDS = 0.35

_checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
_ACTIONS = {action.__name__: _checked(action) for action in actions.ACTIONS}


def build_page(visitors: Visitors, static_path: str) -> gr.Blocks:
    def visitor_of(message: dict[str, Any]) -> Visitor:
        if not KEY.fullmatch(str(message.get("key"))):
            raise Refusal("This page's key is damaged. Open it in a new tab.")
        visitor = visitors.get(
            message["key"], from_page=True
        )  # also keeps the playground's lab alive during the lessons
        return visitors.get(message["key"] + "\nlessons", from_page=True) if message.get("inLessons") else visitor

    # Server functions skip Gradio's queue, so a preview never waits for the model.
    def act(message: dict[str, Any]) -> View:
        try:
            return _ACTIONS[message["action"]](visitor_of(message), **message["arguments"])
        except Refusal as refusal:
            return {"refused": str(refusal)}
        except ValidationError as invalid:  # left alone, it would be logged with the visitor's text
            first = invalid.errors()[0]
            return {"refused": f"{first['loc'][-1]}: {first['msg']}."}

    async def watch(message: dict[str, Any]) -> View:
        """A long poll. It answers when the lab has changed, so the page follows the model as it works."""
        visitor = visitor_of(message)
        settled = visitors.backend.status.stage == "ready" and message["settled"]
        queued = visitor.call and not visitor.call.prefilled  # its place changes without a word
        await visitor.changed(
            message["version"], LOADING_POLL_SECONDS if not settled else 1 if queued else POLL_SECONDS
        )
        # Drawing takes cores from the model, so progress is reported sparingly, and a hit's not at all.
        until = time.monotonic() + QUIET_SECONDS
        while visitor.busy and visitor.call and not visitor.call.prefilled and (left := until - time.monotonic()) > 0:
            await visitor.changed(visitor.version, left)
        return actions.state(visitor)

    with gr.Blocks(title="Prefix Lab", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(
            html_template=(ASSETS / "web" / "page.html").read_text("utf-8"),
            js_on_load=f"import(new URL('{static_path}/main.js', document.baseURI)).then(m => m.start(server))",
            server_functions=[act, watch],
            apply_default_css=False,
        )
    return page  # type: ignore[no-any-return]
