// Draws a figure that Python's plotly made. The library is large, so it loads on first use.

import { $, make } from "./dom.js";

let loading;

export function themeColours() {
  const style = getComputedStyle($("lab"));
  return Object.fromEntries(["read", "written", "plain", "ink", "line"].map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

export async function plot(element, { data, layout }) {
  await (loading ??= new Promise((onload) => document.head.append(make("script", { src: new URL("plotly.js", import.meta.url), onload }))));
  const { ink, line } = themeColours();
  const themed = {
    ...layout,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { color: ink, family: "system-ui, sans-serif" },
    yaxis: { ...layout.yaxis, gridcolor: line, zerolinecolor: line },
    annotations: layout.annotations?.map((note) => ({ ...note, arrowcolor: ink })),
  };
  await Plotly.react(element, data, themed, { responsive: true, displayModeBar: false });
}
