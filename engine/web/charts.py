"""The history's plotly figures. The page supplies the colours, which follow its theme."""

from collections.abc import Sequence
from math import ceil

import plotly.graph_objects as go

from ..record import Record


def latency(history: Sequence[Record], colours: dict[str, str]) -> go.Figure:
    figure = _figure("Time per request, measured", "milliseconds", len(history))
    timed = [(record, record.timing) for record in history if record.timing]
    for name, hit, colour, pattern in (("prefill, miss", False, "written", "/"), ("prefill, hit", True, "read", "")):
        bars = {record.number: 1000 * timing.prefill for record, timing in timed if bool(record.plan.read) == hit}
        marker = {"color": colours[colour], "pattern": {"shape": pattern, "fillmode": "overlay"}}
        figure.add_bar(name=name, x=list(bars), y=list(bars.values()), marker=marker)
    decode = {record.number: 1000 * timing.decode for record, timing in timed}
    marker = {"color": colours["plain"], "pattern": {"shape": ".", "fillmode": "overlay"}}
    figure.add_bar(name="decode", x=list(decode), y=list(decode.values()), marker=marker)
    return figure.update_layout(barmode="stack", yaxis_hoverformat=",.0f")


def cumulative_cost(history: Sequence[Record], colours: dict[str, str]) -> go.Figure:
    """Covers the requests under the latest rule set, since bills under different rules do not add up."""
    records = [record for record in history if record.rules.name == history[-1].rules.name]
    billed = not records or records[-1].rules.prices is not None
    title = "Input cost so far, modelled" if billed else "Tokens computed so far, counted"
    figure = _figure(title, "dollars" if billed else "tokens", len(history))
    numbers = [record.number for record in records]
    plain, cached = [record.running.plain for record in records], [record.running.cached for record in records]
    figure.add_scatter(name="no cache", x=numbers, y=plain, line={"color": colours["plain"], "dash": "dash"})
    figure.add_scatter(name="with the cache", x=numbers, y=cached, line={"color": colours["read"]})
    if paid := break_even(records):
        figure.add_annotation(x=paid.number, y=paid.running.cached, text=f"break-even: request {paid.number}", ay=40)
    elif records:
        figure.add_annotation(x=numbers[-1], y=cached[-1], text="no break-even yet", ax=-60)
    return figure.update_traces(mode="lines+markers").update_yaxes(exponentformat="none")


def break_even(records: Sequence[Record]) -> Record | None:
    """The request since which the cache has been ahead."""
    paid = None
    for record in records:
        paid = (paid or record) if record.running.cached < record.running.plain else None
    return paid


def _figure(title: str, unit: str, requests: int) -> go.Figure:
    layout = {
        "template": "none",
        "title": {"text": title, "x": 0, "xref": "paper", "font": {"size": 15}},
        "xaxis": {"title": {"text": "request"}, "dtick": ceil(requests / 12) or 1, "showgrid": False},
        "yaxis": {"title": {"text": unit}, "rangemode": "tozero", "automargin": True},
        "legend": {"orientation": "h", "y": -0.25},
        "margin": {"l": 50, "r": 20, "t": 40, "b": 40},
    }
    return go.Figure(layout=layout)
