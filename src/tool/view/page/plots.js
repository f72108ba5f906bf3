// What the picture and the curves share of plotly.js.

async function loadPlotly() {
  const packed = new Blob([bytesOf(byId("plotly").textContent)]).stream();
  const script = document.createElement("script");
  script.textContent = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(script);
}

/** Plotly reads tags and entities in its texts. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const styleOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function axisLayout(title, more = {}) {
  const line = styleOf("line");
  return {
    title: { text: plain(title), standoff: 6 },
    type: "linear", automargin: true, zeroline: false, exponentformat: "e", minexponent: 6,
    ticks: "outside", ticklen: 4, tickcolor: line, gridcolor: line,
    ...more,
  };
}

/** Zooming lasts for as long as `layout.uirevision` stays the same. */
function plot(element, traces, layout) {
  const look = {
    paper_bgcolor: styleOf("card"), plot_bgcolor: styleOf("card"),
    font: { color: styleOf("text"), family: "system-ui, sans-serif", size: 12 },
    hoverlabel: { bgcolor: styleOf("card"), bordercolor: styleOf("line"), font: { color: styleOf("text") } },
    colorway: styleOf("series").split(/\s+/),
    margin: { l: 56, r: 12, t: 10, b: 42 },
  };
  const config = { displayModeBar: false, responsive: true, showTips: false };
  return Plotly.react(element, traces, { ...look, ...layout }, config);
}

/** Values that differ only by rounding get a range that an axis can label. */
function labelledRange([low, high]) {
  if (low > high) return [-1, 1];
  const least = 1e-10 * Math.abs(low);
  if (high - low > least) return [low, high];
  const room = low === high ? Math.abs(low) / 2 || 1 : least;
  return [low - room, high + room];
}

/** The same for a curve, which needs a margin. */
function curveRange(extremes) {
  const [low, high] = labelledRange(extremes);
  const room = high / 20 - low / 20;
  return [low - room, high + room];
}

/** Plotly's arithmetic overflows near the ends of a double's range, so such values get a unit. */
function unitFor([low, high]) {
  const power = Math.floor(Math.log10(Math.max(Math.abs(low), Math.abs(high))));
  if (!Number.isFinite(power) || Math.abs(power) < 50) return { size: 1, text: "" };
  return { size: Number(`1e${Math.max(power, -323)}`), text: ` / 1e${Math.max(power, -323)}` };
}

const finiteOrGap = (values, unit) =>
  Array.from(values, (value) => (Number.isFinite(value) ? value / unit.size : null));

