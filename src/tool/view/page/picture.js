// The picture of a field, and the value under the pointer or the keyboard's cursor.

const axisLetter = (axis) => "xyz"[axis];
const axisTitle = (axis) => {
  const { name, units } = run.axes[axis];
  return (name || axisLetter(axis)) + (units ? ` (${units})` : "");
};

/** The grid's axes that run across and up a plane. */
const axesOf = (plane) => [0, 1, 2].filter((axis) => axis !== plane.normal && axis < run.axes.length);

/** Where a layer's values lie along an axis. */
function placesOn(axis, layer) {
  const { centres, widths } = run.axes[axis];
  return centres.map((centre, i) => centre + layer.offset[axis] * widths[i]);
}

/** Of the strip that each value fills, which are the cells' own unless some are left out. */
function edgesOn(axis, layer) {
  const { cells, widths } = run.axes[axis];
  const places = placesOn(axis, layer);
  const reach = (cells.length > 1 ? cells[1] - cells[0] : 1) / 2;
  const edges = places.map((place, i) =>
    i === 0
      ? place - reach * widths[0]
      : place - ((place - places[i - 1]) * widths[i]) / (widths[i] + widths[i - 1]),
  );
  return [...edges, places.at(-1) + reach * widths.at(-1)];
}

function layerTitle({ field, part }) {
  if (part === "magnitude") return `|${field}|`;
  return part ? `${field}[${part}]` : field;
}

const knownRanges = new Map();

function rangeOf(view) {
  const frames = view.range === "all" ? [...run.frames.keys()] : [view.frame];
  const key = [view.member, view.plane, view.layer, frames[0], frames.length].join();
  if (!knownRanges.has(key)) {
    const widen = (range, frame) => extremesOf(pictureAt({ ...view, frame }).values, range);
    knownRanges.set(key, frames.reduce(widen, undefined));
  }
  let [low, high] = knownRanges.get(key);
  if (low > high) [low, high] = [0, 0];
  if (view.colours === "diverging" && run.axes.length > 1) {
    high = Math.max(-low, high);
    low = -high;
  }
  const unit = unitFor([low, high]);
  return { unit, range: labelledRange([low / unit.size, high / unit.size]) };
}

function drawLine(view, layer, values) {
  const { unit, range } = rangeOf(view);
  const trace = { x: placesOn(0, layer), y: finiteOrGap(values, unit), mode: "lines", hoverinfo: "none" };
  return plot(byId("picture"), [trace], {
    xaxis: axisLayout(axisTitle(0), { uirevision: "kept" }),
    yaxis: axisLayout(layerTitle(layer) + unit.text, { range: curveRange(range) }),
    hovermode: "x",
    shapes: cursorShapes(view),
  });
}

function drawPlane(view, layer, values) {
  const plane = run.planes[view.plane];
  const [across, up] = axesOf(plane);
  const [x, y] = [edgesOn(across, layer), edgesOn(up, layer)];
  const width = x.length - 1;
  const { unit, range: [zmin, zmax] } = rangeOf(view);
  const z = y.slice(1).map((_, row) => finiteOrGap(values.subarray(row * width, (row + 1) * width), unit));
  const stops = run.colours[view.colours];
  const isEven = !run.axes[across].stretched && !run.axes[up].stretched;
  const trace = {
    type: "heatmap", x, y, z, zmin, zmax, hoverinfo: "none", connectgaps: false,
    // The fast way has one pixel for each value, and so needs cells of one size.
    zsmooth: isEven && values.length > 4096 ? "fast" : false,
    colorscale: stops.map((colour, i) => [i / (stops.length - 1), `rgb(${colour})`]),
    colorbar: {
      title: { text: plain(layerTitle(layer) + unit.text), side: "right" },
      thickness: 14, outlinewidth: 0, exponentformat: "e", minexponent: 6,
    },
  };
  // It is to scale, unless that would leave only a sliver.
  const shape = (x.at(-1) - x[0]) / (y.at(-1) - y[0]);
  const isToScale = shape < 8 && shape > 1 / 8 && run.axes[across].units === run.axes[up].units;
  const frame = { showgrid: false, constrain: "domain" };
  return plot(byId("picture"), [trace], {
    xaxis: axisLayout(axisTitle(across), { ...frame, range: [x[0], x.at(-1)] }),
    yaxis: axisLayout(axisTitle(up), { ...frame, range: [y[0], y.at(-1)], scaleanchor: isToScale ? "x" : undefined }),
    uirevision: `plane ${plane.normal}`,
    shapes: cursorShapes(view),
  });
}

/** The keyboard's cursor, as a cross of a light and a dark line, so that any colour shows it. */
function cursorShapes(view) {
  if (!view.cursor || !view.isCursorDrawn) return [];
  return axesOf(run.planes[view.plane]).flatMap((axis, i) => {
    const place = placesOn(axis, run.layers[view.layer])[view.cursor[i]];
    const ends = i === 0
      ? { x0: place, x1: place, yref: "y domain", y0: 0, y1: 1 }
      : { y0: place, y1: place, xref: "x domain", x0: 0, x1: 1 };
    const lines = [{ color: "white", width: 1 }, { color: "black", width: 1, dash: "dash" }];
    return lines.map((line) => ({ type: "line", line, ...ends }));
  });
}

function drawPicture(view) {
  const draw = run.axes.length === 1 ? drawLine : drawPlane;
  showReadout(view);
  return draw(view, run.layers[view.layer], pictureAt(view).values);
}

function showReadout(view) {
  if (!view.cursor) return byId("readout").replaceChildren();
  const [plane, layer] = [run.planes[view.plane], run.layers[view.layer]];
  const axes = axesOf(plane);
  const { base, values } = pictureAt(view);
  const value = values[view.cursor[0] + (view.cursor[1] ?? 0) * run.axes[axes[0]].cells.length];
  const where = run.axes.map(({ cells, widths }, axis) => {
    const i = view.cursor[axes.indexOf(axis)];
    const [cell, place] = axis === plane.normal
      ? [plane.cell, plane.centre + layer.offset[axis] * plane.width]
      : [cells[i], placesOn(axis, layer)[i]];
    return { cell, text: `${axisLetter(axis)} = ${placeText(place, widths[i] ?? plane.width)}` };
  });
  const strong = document.createElement("strong");
  const isExact = layer.whole && Math.abs(value - base) < 2 ** 21 && Math.abs(value) < 2 ** 53;
  const [low, high] = extremesOf(values);
  const text = isExact ? value : numberText(value, value - base || high - low);
  strong.textContent = `${layerTitle(layer)} = ${text}`;
  const [places, cells] = [where.map(({ text }) => text), where.map(({ cell }) => cell)];
  byId("readout").replaceChildren(strong, ` at ${places.join(", ")}, in cell (${cells.join(", ")})`);
}

