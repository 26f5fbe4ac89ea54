"""How one text differs from another."""

import json
import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass

TIMESTAMP = re.compile(
    r"\b\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]\d\d:\d\d[\d:.]*)?|\b\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\b1\d{9}(?:\d{3}|\.\d+)?\b"
    r"|\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:\d\d? )?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} (?:\d\d?(?:st|nd|rd|th)?,? )?\d{4}",
    re.IGNORECASE,
)
RANDOM_ID = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{8,}\b"
    r"|\b[a-z]{2,8}_(?=[a-z]*\d)[a-z0-9]{8,}|(?:(?:request|session|trace|run)[ _-]?id|nonce)\W{1,4}[\w-]+",
    re.IGNORECASE,
)
# Quotes, dashes, and Cyrillic and Greek letters that pass for ASCII.
LOOKALIKES = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456"
    "\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0425\u03bf\u0391\u0392\u0395\u039f",
    "''\"\"----aeopcyxiABEKMHOPCTXoABEO",
)
WORD = re.compile(r"[a-z]+|[^\W\d]")  # some scripts have no spaces, so there a letter counts as a word
API_KEY = re.compile(r"(?:\b|(?<=\\[nrt]))(?:sk-|AIza|hf_)[\w-]{12,}")  # also after an escaped line end, in JSON
NEARBY = 80  # characters either side of a change that a date or an id can span
SHORT_TEXT = 30  # words
JSON_LEVELS = 8  # how many opening braces before a change are tried


@dataclass(frozen=True)
class Edit:
    """The smallest replacement that turns the old text into the new."""

    offset: int
    line: int
    removed: str
    added: str


def redacted(text: str) -> str:
    return API_KEY.sub("[key removed]", text)


def find_edit(old: str, new: str) -> Edit:
    start = _common_length(old, new)
    tail = _common_length(old[start:][::-1], new[start:][::-1])
    line = new.count("\n", 0, start) + 1
    return Edit(start, line, old[start : len(old) - tail], new[start : len(new) - tail])


def classify(old: str, new: str, edit: Edit) -> str:
    """The most specific cause that fits."""
    if _without_whitespace(edit.removed) == _without_whitespace(edit.added):
        return "whitespace"
    before = old[max(edit.offset - 1, 0) : edit.offset]  # an accent can be part of the letter before it
    if _appearance(before + edit.removed) == _appearance(before + edit.added):
        return "lookalike"
    if _keys_moved(old, new, edit.offset):
        return "key-order"
    if sorted(old.splitlines()) == sorted(new.splitlines()):
        return "lines-reordered"
    for name, pattern in (("timestamp", TIMESTAMP), ("random-id", RANDOM_ID)):
        changed = _lies_in(pattern, old, edit.offset) and _lies_in(pattern, new, edit.offset)
        if changed or (not edit.removed and len(edit.added) < NEARBY and pattern.search(edit.added)):
            return name
    return "text-changed"


def related(old: str, new: str, edit: Edit) -> bool:
    """Whether one text could be an edit of the other, by the words they share."""
    if max(len(edit.removed), len(edit.added)) < len(new) / 4:
        return True
    words = [WORD.findall(text.lower()) for text in (old, new)]
    # Any two long texts share many words, but few phrases.
    size = 3 if min(map(len, words)) > SHORT_TEXT else 1
    ours, theirs = (set(zip(*(each[i:] for i in range(size)), strict=False)) for each in words)
    return len(ours & theirs) >= 0.5 * min(len(ours), len(theirs))


def _common_length(a: str, b: str) -> int:
    return bisect_left(range(min(len(a), len(b))), True, key=lambda last: a[: last + 1] != b[: last + 1])


def _without_whitespace(text: str) -> str:
    return re.sub(r"[ \t\r\n]", "", text)


def _appearance(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(LOOKALIKES)
    return re.sub("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]", "", text)


def _lies_in(pattern: re.Pattern[str], text: str, offset: int) -> bool:
    matches = pattern.finditer(text, max(offset - NEARBY, 0), offset + NEARBY)
    return any(match.start() <= offset <= match.end() for match in matches)


def _keys_moved(old: str, new: str, offset: int) -> bool:
    decoder, start = json.JSONDecoder(), offset
    for _ in range(JSON_LEVELS):
        start = old.rfind("{", 0, start)
        if start < 0:
            break
        try:
            (before, _), (after, _) = decoder.raw_decode(old, start), decoder.raw_decode(new, start)
        except (ValueError, RecursionError):
            continue
        if before == after and json.dumps(before) != json.dumps(after):
            return True
    return False
