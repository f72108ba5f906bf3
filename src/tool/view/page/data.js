// The run's data, as `halogen view` has written it:
//
//   axes      for each: the cells that are shown, with their centres and widths
//   frames    the step and time of each
//   members   the numbers of those that are shown; member_labels adds their own parameters
//   planes    each has a normal axis, a place on that, and a count of values; 1-D and 2-D have one
//   layers    a field's component or magnitude
//   pictures  one for each frame, member, plane and layer: see `encode` in pictures.cpp
//   curves    the monitors and the probes, whose lines hold doubles as (member, record)
//   tables    rows of texts
//
// A folder that has only curves so far has no axes, frames, planes, layers or pictures.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const words = new DataView(bytesOf(run.pictures ?? "").buffer);
const pictureBytes = (plane) => 8 + 4 * plane.count;

/** The values of one picture with x fastest, and the base from which their digits count. */
function pictureAt({ frame, member, plane, layer }) {
  const bytesIn = (planes) => run.layers.length * planes.reduce((sum, one) => sum + pictureBytes(one), 0);
  const start =
    (frame * run.members.length + member) * bytesIn(run.planes) +
    bytesIn(run.planes.slice(0, plane)) +
    layer * pictureBytes(run.planes[plane]);
  const base = words.getFloat64(start, true);
  const values = new Float64Array(run.planes[plane].count);
  const halves = new Uint32Array(values.buffer);
  for (let i = 0; i < values.length; ++i) {
    halves[2 * i + 1] = words.getUint32(start + 8 + 4 * i, true);
    values[i] += base;
  }
  return { base, values };
}

/** The least and greatest finite value. If there is none, the first is the greater. */
function extremesOf(values, [low, high] = [Infinity, -Infinity]) {
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

/** With six digits of `scale`, or of the value itself if that is 0. */
function numberText(value, scale) {
  if (!Number.isFinite(value) || value === 0) return String(value);
  const exponent = (number) => Math.floor(Math.log10(Math.abs(number)));
  const digits = Math.max(6, 6 + exponent(value) - exponent(scale || value));
  const rounded = Number(value.toPrecision(Math.min(digits, 15)));
  return Math.abs(rounded) >= 1e9 || Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

/** A coordinate or a time. It may be far from 0, and must differ from one `gap` further on. */
function placeText(place, gap = place) {
  const digits = 4 + Math.ceil(Math.log10(Math.abs(place / gap) || 1));
  return String(Number(place.toPrecision(Math.max(7, Math.min(digits, 16)))));
}

