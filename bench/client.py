"""Makes the same calls as the page's script, without a browser, so that thirty fit on one machine."""

import secrets
from collections.abc import Callable
from typing import Any

import httpx

State = dict[str, Any]


class PageClient:
    def __init__(self, url: str, in_lessons: bool = False, password: str | None = None) -> None:
        self.http = httpx.Client(base_url=url, timeout=600, verify=False)  # plain HTTP: no certificates to load
        if password:
            self.http.post("/login", data={"username": "student", "password": password})
        self.key, self.in_lessons, self.version = f"pl-{secrets.token_hex(16)}", in_lessons, -1
        self.component = self.http.get("/config").raise_for_status().json()["components"][0]["id"]
        self.draft: State = self.act("open_lab")["draft"]

    def act(self, action: str, **arguments: Any) -> State:
        return self._call("act", action=action, arguments=arguments)

    def watch(self, until: Callable[[State], Any]) -> State:
        self.version = -1
        while not until(state := self._call("watch", version=self.version, settled=True)):
            self.version = state["version"]
        return state

    def send(self, **changes: Any) -> State:
        """Returns once the meters are in, or the request has failed."""
        if "refused" in (reply := self.act("send", draft=self.draft | changes)):
            return {"error": reply["refused"]}
        return self.watch(lambda state: not state["waiting"] and not state["working"])

    def finish(self) -> State:
        return self.watch(lambda state: not state["busy"])

    def _call(self, function: str, **message: Any) -> State:
        data = {"key": self.key, "inLessons": self.in_lessons, **message}
        body = {"data": data, "component_id": self.component, "fn_name": function, "session_hash": self.key[-8:]}
        reply: State = self.http.post("/gradio_api/component_server/", json=body).raise_for_status().json()
        return reply
