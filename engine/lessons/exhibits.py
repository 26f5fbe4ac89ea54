"""What an experiment shows in place of the grid: a table or a plotly figure."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

Exhibit = dict[str, Any]
READ, WRITTEN, PLAIN = "#3b85e6", "#e8912f", "#8992a3"  # legible in both themes


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Exhibit:
    return {"title": title, "header": header, "rows": rows}


def heatmaps(differences: np.ndarray, edit: int) -> Exhibit:
    """`differences` is [layer, K or V, token]. Exact zeros stay blank."""
    figure = go.Figure(layout=_layout("token position", "layer, V"))
    for index, axis in enumerate(("y2", "y")):
        logs = [[round(float(np.log10(value)), 2) if value else None for value in row] for row in differences[:, index]]
        hover = "token %{x}, layer %{y}: 10^%{z}<extra></extra>"
        figure.add_heatmap(z=logs, y0=1, yaxis=axis, coloraxis="coloraxis", hovertemplate=hover, hoverongaps=False)
    figure.update_layout(
        yaxis={"domain": [0, 0.47], "showgrid": False},
        yaxis2={"domain": [0.53, 1], "title": {"text": "layer, K"}, "showgrid": False},
        coloraxis={"colorscale": "Viridis", "colorbar": {"tickprefix": "1e", "dtick": 1, "thickness": 12}},
    )
    figure.add_annotation(x=edit, y=1, yref="paper", yanchor="bottom", text="▼ the edit", showarrow=False, xshift=26)
    return _chart("How far K and V moved, measured. Blank is exactly zero.", figure)


def lines(title: str, x_title: str, y_title: str, x: Sequence[float], series: dict[str, Sequence[float]]) -> Exhibit:
    figure = go.Figure(layout=_layout(x_title, y_title))
    styles = [(WRITTEN, "solid", "square"), (READ, "solid", "circle"), (PLAIN, "dash", "x"), (PLAIN, "dot", "diamond")]
    for (name, y), (colour, dash, symbol) in zip(series.items(), styles, strict=False):
        figure.add_scatter(name=name, x=x, y=y, line={"color": colour, "dash": dash}, marker={"symbol": symbol})
    return _chart(title, figure)


def bars(title: str, unit: str, values: dict[str, float]) -> Exhibit:
    figure = go.Figure(layout=_layout("", unit))
    figure.add_bar(x=list(values), y=list(values.values()), marker={"color": PLAIN}, texttemplate="%{y:,.0f}")
    return _chart(title, figure)


def _layout(x_title: str, y_title: str) -> dict[str, Any]:
    return {
        "template": "none",
        "xaxis": {"title": {"text": x_title, "standoff": 4}, "showgrid": False, "zeroline": False},
        "yaxis": {"title": {"text": y_title}, "rangemode": "tozero"},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "margin": {"l": 60, "r": 10, "t": 24, "b": 42},
    }


def _chart(title: str, figure: go.Figure) -> Exhibit:
    return {"title": title, "figure": json.loads(figure.to_json())}
