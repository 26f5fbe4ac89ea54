"""Text that is different on every call, as it would be in a real program, and the repairs for it."""

import json
import random
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from .draft import Changing, Draft, DraftPart

Kind = Literal["clock", "id", "name", "json"]

NAMES = ["Amira", "Bram", "Chen", "Dara", "Emeka", "Freya", "Goran", "Hana", "Ines", "Joost", "Kaito", "Lena"]
SHOP = {"channel": "web", "country": "NL", "currency": "EUR", "language": "en", "units": "metric"}


def _next_name(old: str) -> str:
    index = next((i for i, name in enumerate(NAMES) if name in old), -1)
    return f"The customer's name is {NAMES[(index + 1) % len(NAMES)]}."


LINES: dict[str, Callable[[str], str]] = {
    "clock": lambda _: f"Current time: {datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"[:-3],
    "id": lambda _: f"Request id: req_{secrets.token_hex(6)}",
    "name": _next_name,
    "json": lambda _: f"Shop: {json.dumps(dict(random.sample(list(SHOP.items()), len(SHOP))))}",
}


def add_line(draft: Draft, kind: Kind) -> Draft:
    """Puts a changing line at the top of the prefix."""
    old = draft.changing.get(kind, "")
    line, draft = _fresh(kind, old), draft.replacing(f"{old}\n", "") if old else draft
    draft = draft.with_(changing=draft.changing | {kind: line})
    if draft.view == "boxes":
        return draft.with_(prefix=f"{line}\n{draft.prefix}")
    first = next((part for part in draft.parts if part.kind != "tool"), None)
    if first is None:
        return draft.with_(parts=[*draft.parts, DraftPart(kind="system", text=f"{line}\n")])
    changed = first.model_copy(update={"text": f"{line}\n{first.text}"})
    return draft.with_(parts=[changed if part is first else part for part in draft.parts])


def renew(draft: Draft) -> Draft:
    """The draft as the program would build it for its next call."""
    for kind, old in draft.changing.items():
        if kind == "tools":
            tools, rest = _split_tools(draft)
            draft = draft.with_(parts=tools[1:] + tools[:1] + rest)
        else:
            line = _fresh(kind, old)
            draft = draft.replacing(old, line).with_(changing=draft.changing | {kind: line})
    return draft


def in_prefix(draft: Draft) -> list[str]:
    """The kinds of change that still lie before the marker."""
    texts = [draft.prefix] if draft.view == "boxes" else [part.text for part in draft.parts]
    return [kind for kind, line in draft.changing.items() if kind == "tools" or any(line in text for text in texts)]


def move_behind_marker(draft: Draft, kind: Changing) -> Draft:
    if kind == "tools" or kind not in in_prefix(draft):
        return draft
    line = draft.changing[kind]
    draft = draft.replacing(f"{line}\n", "").replacing(line, "")
    return draft.with_(suffix=f"{line}\n{draft.suffix}")


def sort(draft: Draft, kind: Literal["json", "tools"]) -> Draft:
    """Makes the program sort it, so that it stops changing."""
    if kind not in draft.changing:
        return draft
    tools, rest = _split_tools(draft)
    if kind == "json":
        draft = draft.replacing(draft.changing[kind], f"Shop: {json.dumps(SHOP, sort_keys=True)}")
    else:
        draft = draft.with_(parts=sorted(tools, key=lambda tool: tool.text) + rest)
    return draft.with_(changing={other: line for other, line in draft.changing.items() if other != kind})


def _fresh(kind: str, old: str) -> str:
    while (line := LINES[kind](old)) == old:
        pass
    return line


def _split_tools(draft: Draft) -> tuple[list[DraftPart], list[DraftPart]]:
    return [part for part in draft.parts if part.kind == "tool"], [part for part in draft.parts if part.kind != "tool"]
