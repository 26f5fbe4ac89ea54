"""Splits a file into JSON items: one body, an array, or JSON Lines."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from pydantic_core import from_json

from ..errors import Refusal

MAX_FILE_BYTES = 2_000_000_000
MAX_REPORTED = 10
JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[\]{"]')  # unlike a text that starts with [INST] or {{date}}


@dataclass(frozen=True)
class Item:
    where: str  # such as "log.jsonl, line 3"
    value: Any  # a str stands for a plain text


def read_file(path: Path) -> Iterator[Item]:
    name = path.name
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Refusal(f"{name}: larger than the limit of {MAX_FILE_BYTES // 10**9} GB.")
        # Line ends are left as they are, since in a plain text they may be the very cause of a miss.
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _items(file, name)
    except UnicodeDecodeError:
        raise Refusal(f"{name}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Refusal(f"{name}: {error.strerror}.") from None


def read_text(text: str, name: str) -> Iterator[Item]:
    return _items(io.StringIO(text.removeprefix("\ufeff"), newline=""), name)


def _items(file: TextIO, name: str) -> Iterator[Item]:
    head, opening = [], []
    for line in file:
        head.append(line)
        opening += [line.rstrip()] if line.strip() else []
        if len(opening) == 2:
            break
    if not opening:
        raise Refusal(f"{name}: empty.")
    first = opening[0].strip()
    if first.startswith(("```", "#", "//")) and re.match(r'\s*(\[?\{"|[\[{]$)', opening[-1]):
        raise Refusal(f"{name}: its first line is a comment or a code fence, which JSON does not allow. Remove it.")
    if not JSON_START.match("".join(opening).lstrip()):
        yield Item(name, "".join(head) + file.read())
    elif first.startswith("{") and (first.endswith("}") or (first != "{" and opening[-1].startswith('{"'))):
        yield from _lines(head, file, name)
    else:
        yield from _documents("".join(head) + file.read(), name)


def _lines(head: list[str], file: TextIO, name: str) -> Iterator[Item]:
    broken = []
    for number, line in enumerate((line for lines in (head, file) for line in lines), 1):
        if line.strip():
            try:
                yield Item(f"{name}, line {number}", from_json(line))
            except ValueError as error:
                broken.append(f"{name}, line {number}: {_reason(error).replace('line 1 column', 'column')}.")
    if broken:
        more = [f"And {len(broken) - MAX_REPORTED:,} more lines."] if len(broken) > MAX_REPORTED else []
        raise Refusal("\n".join(broken[:MAX_REPORTED] + more))


def _documents(text: str, name: str) -> Iterator[Item]:
    """Indented bodies or arrays, one after another, as people paste them."""
    decoder, position, count = json.JSONDecoder(), 0, 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            _, end = decoder.raw_decode(text, position)
            document, position = from_json(text[position:end]), end  # this one limits the nesting
        except json.JSONDecodeError as error:
            raise Refusal(
                f"{name}, line {error.lineno}: not valid JSON: {error.msg} at column {error.colno}."
            ) from None
        except (ValueError, RecursionError) as error:
            raise Refusal(f"{name}: {_reason(error)}.") from None
        for value in document if isinstance(document, list) else [document]:
            count += 1
            yield Item(f"{name}, item {count}", value)


def _reason(error: Exception) -> str:
    return "nested deeper than the limit of 200 levels" if "recursion" in str(error) else f"not valid JSON: {error}"
