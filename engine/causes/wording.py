"""A cause in words: a headline, then what it cost and how to fix it."""

import unicodedata

from .diagnose import Attempt, Cause
from .text import Edit, redacted

MOVE = "Move what changes behind the stable text."
# name -> (what happened, the fix or the lesson)
WORDS = {
    "hit": ("Only the end is new", ""),
    "cold": ("Nothing like this was stored yet", "The next call with this prefix can read them."),
    "timestamp": ("A date or time changed", MOVE),
    "random-id": ("An id changed", MOVE),
    "key-order": ("JSON keys changed order", "Sort the keys when you serialise."),
    "lines-reordered": ("The same lines came in another order", "Sort them."),
    "whitespace": ("Only white space changed", "A space is a character like any other."),
    "lookalike": ("It looks the same, but is not", "Normalise pasted text."),
    "text-changed": ("The text changed", ""),
    "tools-reordered": ("The same tools came in another order", "Sort them by name."),
    "tools-changed": ("The tools changed", "Send the same list on every call."),
    "history-trimmed": ("Early turns were dropped", "Trim rarely, and by a lot at once."),
    "history-edited": ("An earlier turn was edited", "Append a correction instead."),
    "setting-changed": ("A setting that is part of the prefix changed", "Keep it the same within a conversation."),
    "marker-too-late": ("The only marker comes after text that changes", "Mark the end of the stable part."),
    "look-back": ("The stored entry is too far behind the marker", "Add a marker within 20 content blocks of it."),
    "model-changed": ("Another model has another cache", "Keep a conversation on one model."),
    "tenant-changed": ("Another tenant has another cache", "Requests share a prefix only under one salt."),
    "no-marker": ("No marker covers the repeated text", "Mark the end of the stable part."),
    "too-short": ("Too short to cache", ""),
    "expired": ("The entry expired", "Each hit renews it; a longer gap needs a longer lifetime."),
    "evicted": ("Memory was full", "The least recently used blocks go first, tails before heads."),
    "unexplained": (
        "Nothing in the request explains it",
        "Look at routing, a gateway, or a cache that is off or full.",
    ),
    "unknown": (
        "The engine did not say what it read",
        "vLLM needs --enable-prompt-tokens-details, and some versions omit a zero.",
    ),
    "parallel": ("The first response had not begun", "Let one request start answering, then send the rest."),
}
NAMES = {" ": "a space", "\n": "a line break", "\t": "a tab", "\r": "a carriage return"}
EXCERPT = 16


def describe(cause: Cause, attempt: Attempt) -> tuple[str, str]:
    """The headline and the explanation, in words that fit a preview as well as a result."""
    happened, advice = WORDS[cause.name]
    if cause.change:
        happened = _located(cause.name, happened, cause.path, cause.change.edit)
    elif cause.name == "setting-changed":
        happened += f": {cause.path}"
    elif cause.name == "expired":
        happened += f" {duration(cause.overdue)} earlier"
    elif cause.name == "too-short":
        length = max(attempt.rules.write_points(attempt.prompt), default=len(attempt.prompt))
        happened += f": {length:,} tokens, and the minimum is {max(attempt.rules.minimum, attempt.rules.step):,}"
    if cause.name in ("unknown", "unexplained"):
        return f"{'Unknown' if cause.name == 'unknown' else 'Miss'}. {happened}.", advice
    verdict = "Hit" if cause.name == "hit" else "Partial hit" if attempt.plan.read else "Miss"
    return f"{verdict}. {happened}.", f"{_consequence(cause, attempt)} {advice}".strip()


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 3600 else f"{round(seconds / 3600, 1):g} h"


def _located(name: str, happened: str, path: str | None, edit: Edit) -> str:
    if name in ("tools-reordered", "tools-changed", "history-trimmed"):
        return f"{happened}: {path}"
    where = f"line {edit.line}" if path == "prefix" else f"{path}, line {edit.line}"
    if name in ("key-order", "lines-reordered"):
        return f"{happened}, {where}"
    if name == "text-changed" and max(len(edit.removed), len(edit.added)) == 1:
        happened = "One character changed"
    return f"{happened}: {_replacement(edit, name == 'lookalike')}, {where}"


def _replacement(edit: Edit, by_name: bool) -> str:
    removed, added = _visible(edit.removed, by_name), _visible(edit.added, by_name)
    if edit.removed and edit.added:
        return f"{removed} → {added}"
    return f"{added} was added" if edit.added else f"{removed} was removed"


def _visible(text: str, by_name: bool) -> str:
    """Spells out the characters that a reader could not see, or could not tell apart."""
    first = text[:1]
    if first in NAMES and (len(text) == 1 or by_name):
        return NAMES[first]
    if first and not first.isascii() and (by_name or not first.isprintable()):
        return f"U+{ord(first):04X} {unicodedata.name(first, '').lower()}".strip()
    text = redacted(text)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:EXCERPT])
    return shown if len(text) == 1 else f"“{shown}{'…' if len(text) > EXCERPT else ''}”"


def _consequence(cause: Cause, attempt: Attempt) -> str:
    plan = attempt.plan
    computed = plan.total - plan.read
    if cause.name == "hit":
        return f"The model reads {plan.read:,} tokens from the store, and computes only the other {computed:,}."
    if plan.read:
        kept = "before the change are read" if cause.change else "are still there to read"
        return f"The {plan.read:,} tokens {kept}; the {computed:,} after them are computed again."
    if not plan.written and attempt.rules.prices is None and cause.name != "too-short":
        return f"All {computed:,} tokens are computed."
    if not plan.written:
        return f"All {computed:,} tokens are computed, and none is stored. No error says so."
    if cause.change and attempt.rules.uses_markers:
        return f"The key at the marker no longer matches, so all {plan.written:,} tokens are written again."
    return f"All {computed:,} tokens are computed, and {plan.written:,} are written to the store."
