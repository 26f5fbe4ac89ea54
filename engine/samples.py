"""The sample prompts that ship in assets/samples."""

from .paths import ASSETS
from .prompt import Request, two_boxes


def _read(name: str) -> str:
    return (ASSETS / "samples" / name).read_text("utf-8").rstrip()


HANDBOOK = _read("handbook.txt")
QUESTIONS = dict(line.split(": ", 1) for line in _read("questions.txt").splitlines())  # by their button's label


def shipped_requests() -> list[Request]:
    return [two_boxes(HANDBOOK, "", None)]
