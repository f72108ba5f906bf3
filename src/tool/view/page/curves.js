// The plots of monitors and probes.

const doublesOf = (base64) => new Float64Array(bytesOf(base64).buffer);
const charts = [];

function makeCharts() {
  for (const group of run.curves) {
    const times = doublesOf(group.times);
    for (const title of new Set(group.lines.map((line) => line.chart))) {
      const [card, heading, kind, element] = ["section", "h2", "span", "div"].map((tag) =>
        document.createElement(tag),
      );
      kind.textContent = group.name === "probes" ? "at the probes" : "monitor";
      heading.append(title, " ", kind);
      card.className = "card";
      element.className = "chart";
      card.append(heading, element);
      byId("curves").append(card);
      const lines = group.lines.filter((line) => line.chart === title);
      charts.push({
        element, times, title,
        lines: lines.map(({ label, values }) => ({ label, values: doublesOf(values) })),
      });
    }
  }
}

/** Each has a mark at the time of the picture. */
function drawCharts(view) {
  const now = run.frames?.[view.frame].time;
  const mark = {
    type: "line", x0: now, x1: now, yref: "paper", y0: 0, y1: 1,
    line: { color: styleOf("faint"), width: 1, dash: "dot" },
  };
  for (const { element, times, title, lines } of charts) {
    const own = lines.map(({ values }) => values.subarray(view.member * times.length, (view.member + 1) * times.length));
    const extremes = own.reduce((found, values) => extremesOf(values, found), undefined);
    const unit = unitFor(extremes);
    const traces = lines.map(({ label }, i) => ({
      name: plain(label),
      x: times,
      y: finiteOrGap(own[i], unit),
      mode: times.length < 30 ? "lines+markers" : "lines",
      line: { width: 1.5 },
    }));
    const range = curveRange(extremes.map((end) => end / unit.size));
    plot(element, traces, {
      xaxis: axisLayout("time"),
      yaxis: axisLayout(unit.text && title + unit.text, { hoverformat: ".6~g", range }),
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      showlegend: lines[0].label !== title,
      hovermode: lines.length > 6 ? "closest" : "x unified",
      shapes: now === undefined ? [] : [mark],
      uirevision: `member ${view.member}`,
    });
  }
}

