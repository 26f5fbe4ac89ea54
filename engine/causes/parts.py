"""How one request's tools, system text and turns differ from another's."""

from typing import NamedTuple

from .text import Edit, classify


class Content(NamedTuple):
    """What the model sees of a part."""

    role: str
    kind: str
    text: str


def name_change(old: list[Content], new: list[Content], index: int, edit: Edit) -> str:
    """The most specific cause, given the first part that differs."""
    before, after = old[index], new[index]
    specific = "text-changed" if "media" in (before.kind, after.kind) else classify(before.text, after.text, edit)
    if "tool" in (before.kind, after.kind):
        old_tools, new_tools = ([part for part in parts if part.kind == "tool"] for parts in (old, new))
        if sorted(old_tools) == sorted(new_tools):
            return "tools-reordered"
        return specific if specific != "text-changed" and len(old_tools) == len(new_tools) else "tools-changed"
    if "system" in (before.role, after.role) or not any(part.role == "assistant" for part in new):
        return specific
    first_reply = next((i for i, part in enumerate(old) if part.role == "assistant"), len(old))
    if index <= first_reply and after in old[first_reply:]:
        return "history-trimmed"
    return specific if specific != "text-changed" and after not in old else "history-edited"
