"""Markdown tables of medians and spread."""

from collections.abc import Iterable, Sequence
from statistics import median


def spread(seconds: Sequence[float]) -> str:
    """The median in milliseconds, and half the range as a share of it."""
    middle = median(seconds)
    figure = f"{middle * 1000:,.0f}" if middle >= 0.01 else f"{middle * 1000:.1f}"
    return figure if len(seconds) == 1 else f"{figure} ±{(max(seconds) - min(seconds)) / 2 / abs(middle):.0%}"


def ratio(theirs: Sequence[float], ours: Sequence[float]) -> float:
    """The median of the ratios within each round, which a slow minute on the machine leaves alone."""
    return median(a / b for a, b in zip(theirs, ours, strict=True))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
