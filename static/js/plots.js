// Draws every <div class="plot" data-figure="{Plotly figure as JSON}">, now and after an htmx swap.
// A colour may be written "var(--accent)". Text is shown as typed; only templates may hold Plotly's tags.
(() => {
  const bundle = new URL("../vendor/plotly/plotly-cartesian.min.js", document.currentScript.src || location);
  const TEMPLATES = new Set(["hovertemplate", "texttemplate"]);
  const CONFIG = { displayModeBar: false, showSendToCloud: false, displaylogo: false, responsive: true };
  const axis = {
    gridcolor: "var(--line)", linecolor: "var(--line-strong)", zerolinecolor: "var(--line-strong)",
    automargin: true, fixedrange: true, title: { standoff: 10 },
  };
  const THEME = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: "var(--sans)", size: 12, color: "var(--muted)" },
    colorway: ["var(--accent)", "var(--warn)", "var(--good)", "var(--muted)", "var(--bad)"],
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line-strong)", font: { color: "var(--text)" } },
    xaxis: axis,
    yaxis: axis,
  };
  let loading;

  function loadPlotly() {
    loading ??= new Promise((resolve) => {
      if (window.Plotly) return resolve();
      document.head.append(Object.assign(document.createElement("script"), { src: bundle, onload: resolve }));
    });
    return loading;
  }

  function prepared(value, styles, key) {
    if (Array.isArray(value)) return value.map((part) => prepared(part, styles, key));
    if (value && typeof value === "object") {
      return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, prepared(part, styles, name)]));
    }
    if (typeof value !== "string" || TEMPLATES.has(key)) return value;
    const variable = /color|family/.test(key) && value.match(/^var\((--[\w-]+)\)$/);
    if (variable) return styles.getPropertyValue(variable[1]).trim();
    return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  }

  async function draw(element) {
    await loadPlotly();
    const { data, layout } = JSON.parse(element.dataset.figure);
    const figure = { data, layout: { height: 280, ...layout, template: { layout: THEME } } };
    await Plotly.react(element, { ...prepared(figure, getComputedStyle(element)), config: CONFIG });
    element.dataset.drawn = "";
  }

  const drawAll = (selector) => document.querySelectorAll(selector).forEach(draw);
  const drawNew = () => drawAll("[data-figure]:not([data-drawn])");

  document.addEventListener("DOMContentLoaded", drawNew);
  document.addEventListener("htmx:afterSettle", drawNew);
  // A plot inside a closed <details> had no width to measure.
  document.addEventListener("toggle", ({ target }) => {
    if (target.open) target.querySelectorAll("[data-drawn]").forEach((plot) => Plotly.Plots.resize(plot));
  }, true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll("[data-figure]"));
})();
