"""Talks to an OpenAI-compatible server."""

import json
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import httpx

from ..errors import Refusal
from ..model.job import Sampling
from ..prompt import Request
from ..prompt.template import PART_SEPARATOR

TIMEOUT = httpx.Timeout(120, connect=5)
PROBE_SECONDS = 5


class Server:
    def __init__(self, url: str, one_user: bool) -> None:
        """`one_user` says that only this machine can reach the page."""
        self.one_user, self.model, self.kind = one_user, "", ""
        key = os.environ.get("PREFIXLAB_ENGINE_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        base = url.rstrip("/").removesuffix("/v1") + "/v1"
        self._client = httpx.Client(base_url=base, headers=headers, timeout=TIMEOUT, limits=httpx.Limits())

    def probe(self) -> None:
        """Finds out what is running there. It is asked before every request, since it may have been replaced."""
        with _explained():
            response = self._client.get("/models", timeout=PROBE_SECONDS)
            _check(response)
            card = response.json()["data"][0]
            self.model, self.kind = card["id"], card.get("owned_by", "")
        if self.kind != "vllm" and not self.one_user:
            raise Refusal(
                "The engine is not vLLM, so it may ignore cache_salt and let visitors hit each other's prompts. "
                "Use it alone, with --host 127.0.0.1."
            )

    def stream(self, request: Request, salt: str, sampling: Sampling) -> Generator[dict[str, Any], None, None]:
        messages = [
            {"role": role, "content": PART_SEPARATOR.join(part.text for part in parts)}
            for role, parts in groupby(request.parts, lambda part: part.role)
        ]
        body = {
            "model": self.model,
            "messages": messages,
            "cache_salt": salt,
            "max_tokens": max(sampling.max_tokens, 1),  # a pre-warm needs one token here
            "temperature": sampling.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        with _explained(), self._client.stream("POST", "/chat/completions", json=body) as response:
            _check(response)
            for line in response.iter_lines():
                if line == "data: [DONE]":
                    return
                if line.startswith("data:"):
                    chunk = json.loads(line.removeprefix("data:"))
                    if "error" in chunk:
                        raise Refusal(f"The engine failed in mid-answer: {_reason(chunk)}")
                    yield chunk
            raise Refusal("The engine's answer broke off.")


def _check(response: httpx.Response) -> None:
    if not response.is_success:
        is_json = "json" in response.headers.get("content-type", "")
        reason = _reason(json.loads(response.read())) if is_json else ""
        raise Refusal(f"The engine answered with status {response.status_code}. {reason}".strip())


def _reason(body: dict[str, Any]) -> str:
    error = body.get("error", body)
    return str(error.get("message", "") if isinstance(error, dict) else error)[:300]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException:
        raise Refusal("The engine is too slow: it did not answer in time.") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise Refusal("The engine cannot be reached. Is it running at the --engine-url?") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refusal("The engine's reply is not that of an OpenAI-compatible server.") from None
