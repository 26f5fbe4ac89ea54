"""Renders a request with the model's chat template, and tokenises it."""

import json
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NoReturn

import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from ..errors import Refusal
from .request import Request

PART_SEPARATOR = "\n\n"
Encoded = tuple["array[int]", "array[int]"]  # token ids, and how many characters each covers


@dataclass(frozen=True)
class Prompt:
    """A rendered request."""

    request: Request
    text: str
    tokens: "array[int]"
    offsets: "array[int]"  # token i is text[offsets[i]:offsets[i + 1]]
    part_offsets: tuple[int, ...]  # where each part starts in the text
    part_ends: tuple[int, ...]  # how many tokens lie before each part's end

    def __len__(self) -> int:
        return len(self.tokens)

    def tokens_before(self, part: int) -> int:
        return self.part_ends[part - 1] if part else 0

    def pieces(self, start: int, end: int) -> list[str]:
        """The text of each token. A character of several tokens goes to the first of them."""
        return [self.text[self.offsets[i] : self.offsets[i + 1]] for i in range(start, min(end, len(self)))]


def common_length(a: "array[int]", b: "array[int]") -> int:
    """How many leading tokens two prompts share."""
    length = min(len(a), len(b))
    differences = np.flatnonzero(np.asarray(a)[:length] != np.asarray(b)[:length])
    return int(differences[0]) if differences.size else length


class Template:
    """A model's tokenizer and chat template. Unlike AutoTokenizer, it loads without torch."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        own_file = folder / "chat_template.jinja"
        source = own_file.read_text("utf-8") if own_file.exists() else config.get("chat_template")
        if not isinstance(source, str):
            raise Refusal("It has no chat template. Choose an instruction-tuned model.")
        named = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        self._chat = jinja.from_string(source, {**named, "raise_exception": _refuse})

        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # so text that spells one stays text
        added = self.tokenizer.get_added_tokens_decoder()
        self._special = {token.content: id_ for id_, token in added.items() if token.special}
        self._boundary = re.compile("(" + "|".join([r"\0\d+\0", *map(re.escape, self._special)]) + ")")
        self.end_of_turn = self._special.get(named.get("eos_token", ""))

    def encode(self, text: str) -> Encoded:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ends = [0, *(end for _, end in encoding.offsets)]
        return array("i", encoding.ids), array("i", [end - start for start, end in pairwise(ends)])

    def render(self, request: Request, encode: Callable[[str], Encoded] | None = None) -> Prompt:
        text, tokens, offsets = "", array("i"), array("i", [0])
        part_offsets, part_ends = [], []
        for run, part in self._runs(request):
            if part is None and run in self._special:
                tokens.append(self._special[run])
                offsets.append(len(text) + len(run))
            elif run:
                ids, widths = (encode or self.encode)(run)
                tokens += ids
                offsets.frombytes((len(text) + np.cumsum(widths, dtype=np.intc)).tobytes())
            text += run
            if part is not None:
                part_offsets.append(len(text) - len(request.parts[part].text))
                part_ends.append(len(tokens))
        if len(part_ends) != len(request.parts):
            raise Refusal("This model's chat template drops or repeats a part of the request.")
        return Prompt(request, text, tokens, offsets, tuple(part_offsets), tuple(part_ends))

    def _runs(self, request: Request) -> Iterator[tuple[str, int | None]]:
        """The rendered text in runs that are tokenised whole, each with the part that ends it.

        The template sees placeholders, never the user's text, so every special token is its own.
        A run stops at a part's end: otherwise a token could merge across a marker, and the text
        after the marker would decide whether the text before it matches.
        """
        messages = [
            {"role": role, "content": PART_SEPARATOR.join(f"\0{index}\0" for index in indexes)}
            for role, indexes in _messages(request)
        ]
        frame = self._chat.render(messages=messages, add_generation_prompt=True, enable_thinking=False)
        pieces = self._boundary.split(frame)
        for lead, boundary in zip(pieces[::2], pieces[1::2], strict=False):
            if boundary in self._special:
                yield lead, None
                yield boundary, None
            else:
                index = int(boundary.strip("\0"))
                yield lead + request.parts[index].text, index
        yield pieces[-1], None


def _messages(request: Request) -> Iterator[tuple[str, Sequence[int]]]:
    for role, indexes in groupby(range(len(request.parts)), lambda index: request.parts[index].role):
        yield role, list(indexes)


def _refuse(reason: str) -> NoReturn:
    raise Refusal(f"This model's chat template refuses the request: {reason}")
