// The controls, and the start of the page.

/** What is shown. All but `colours` and `range` are indices into the run's lists. */
const view = {
  frame: (run.frames?.length ?? 1) - 1, member: 0, plane: 0, layer: 0,
  colours: "perceptual", range: "all", cursor: null, isCursorDrawn: false,
};
const FRAME_MILLISECONDS = 120;
let player = null;

const indicesWhere = (list, test) => [...list.keys()].filter((i) => test(list[i]));
const parallelPlanes = (normal) => indicesWhere(run.planes, (plane) => plane.normal === normal);
const show = (id, isShown) => (byId(id).closest("label").hidden = !isShown);

/** `choices` are pairs of a text and a value. */
function offer(id, choices, isShown = choices.length > 1) {
  byId(id).replaceChildren(...choices.map(([text, value]) => new Option(text, value)));
  show(id, isShown);
}

function chooseField(name) {
  const layers = indicesWhere(run.layers, ({ field }) => field === name);
  offer("part", layers.map((i) => [run.layers[i].part, i]));
  view.layer = layers[0];
}

function chooseNormal(normal) {
  const planes = parallelPlanes(normal);
  const middle = Math.floor(planes.length / 2);
  Object.assign(byId("depth"), { max: planes.length - 1, value: middle, disabled: planes.length === 1 });
  Object.assign(view, { plane: planes[middle], cursor: null });
}

async function redraw() {
  if (player === null) drawCharts(view);
  if (!run.frames) return;
  const { step, time } = run.frames[view.frame];
  const { normal, cell, centre, width } = run.planes[view.plane];
  byId("frame").value = view.frame;
  byId("moment").textContent = `step ${step}, time ${placeText(time, (run.frames.at(-1).time - run.frames[0].time) / run.frames.length || time)}`;
  byId("depth-text").textContent = `${axisLetter(normal)} = ${placeText(centre, width)}, cell ${cell}`;
  byId("frame").ariaValueText = byId("moment").textContent;
  byId("depth").ariaValueText = byId("depth-text").textContent;
  await drawPicture(view);
}

function pause() {
  clearTimeout(player);
  player = null;
  byId("play").textContent = "Play";
}

/** It plays to the last frame, and from there starts again at the first. */
function togglePlay() {
  const last = run.frames.length - 1;
  const advance = () => {
    view.frame = view.frame === last ? 0 : view.frame + 1;
    if (view.frame === last) pause();
    else player = setTimeout(advance, FRAME_MILLISECONDS);
    redraw();
  };
  if (player === null) {
    byId("play").textContent = "Pause";
    advance();
  } else {
    pause();
    redraw();
  }
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const within = (index, count) => Math.max(0, Math.min(index, count - 1));

function moveCursor(move) {
  const counts = axesOf(run.planes[view.plane]).map((axis) => run.axes[axis].cells.length);
  const moved = counts.map((count, i) => (view.cursor ? within(view.cursor[i] + move[i], count) : count >> 1));
  Object.assign(view, { cursor: moved, isCursorDrawn: true });
  drawPicture(view);
}

function onKey(event) {
  const isOnPicture = event.target === byId("picture");
  if ((event.target !== document.body && !isOnPicture) || event.altKey || event.ctrlKey || event.metaKey) return;
  const move = ARROWS[event.key];
  if (event.key === " ") {
    togglePlay();
  } else if (move && isOnPicture) {
    moveCursor(move.map((cells) => cells * (event.shiftKey ? 10 : 1)));
  } else if (move?.[0]) {
    pause();
    view.frame = within(view.frame + move[0], run.frames.length);
    redraw();
  } else {
    return;
  }
  event.preventDefault();
}

function on(id, change) {
  byId(id).addEventListener("input", ({ target }) => {
    change(target.value);
    redraw();
  });
}

async function startViewer() {
  const fields = [...new Set(run.layers.map(({ field }) => field))];
  const normals = [...new Set(run.planes.map(({ normal }) => normal))];
  const planeName = (normal) => axesOf({ normal }).map(axisLetter).join("-");
  offer("field", fields.map((name) => [name, name]), true);
  offer("member", run.member_labels.map((label, i) => [label, i]), run.has_members);
  offer("normal", normals.map((normal) => [planeName(normal), normal]));
  show("depth", run.axes.length === 3);
  show("colours", run.axes.length > 1);
  show("range", run.frames.length > 1);
  byId("frame").max = run.frames.length - 1;
  byId("play").disabled = byId("frame").disabled = run.frames.length === 1;
  chooseField(fields[0]);
  chooseNormal(normals[0]);

  on("field", chooseField);
  on("part", (layer) => (view.layer = Number(layer)));
  on("member", (member) => (view.member = Number(member)));
  on("normal", (normal) => chooseNormal(Number(normal)));
  on("depth", (i) => (view.plane = parallelPlanes(run.planes[view.plane].normal)[i]));
  on("colours", (name) => (view.colours = name));
  on("range", (name) => (view.range = name));
  on("frame", (frame) => {
    pause();
    view.frame = Number(frame);
  });
  byId("play").addEventListener("click", togglePlay);
  document.addEventListener("keydown", onKey);

  await redraw();
  byId("picture").on("plotly_hover", ({ points: [{ pointNumber }] }) => {
    view.cursor = [pointNumber].flat().reverse();
    if (!view.isCursorDrawn) return showReadout(view);
    view.isCursorDrawn = false;
    drawPicture(view);
  });
}

addEventListener("error", ({ message }) => {
  Object.assign(byId("trouble"), { hidden: false, textContent: `The page has failed: ${message}` });
});
showFacts();
await loadPlotly();
document.querySelector("main").hidden = false;
byId("viewer").hidden = !run.frames;
makeCharts();
await (run.frames ? startViewer() : redraw());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
byId("trouble").hidden = true;
