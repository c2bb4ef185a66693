// The viewer of report.html. The URL's fragment says what it shows: "input3" or "row17".
// The SVG's coordinates are the image's pixels. Users' text is only ever set as textContent.
"use strict";
const $ = (id) => document.getElementById(id);
const { columns, inputs } = JSON.parse($("data").textContent);
const svg = $("image");
const MAX_SCALE = 24, MINIMAP_SIDE = 140;

const objectsByRow = new Map();
for (const input of inputs) {
  input.objects = input.objects.map(([row, number, path, bounds, cells, colour], rank) => {
    objectsByRow.set(row, { input, rank, row, number, path, bounds, cells, colour });
    return objectsByRow.get(row);
  });
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

let input, selected;
let view; // its centre x and y, and its scale in screen pixels per image pixel

function wholeView() {
  const [x, y, width, height] = input.extent;
  const scale = Math.min(svg.clientWidth / width, svg.clientHeight / height, MAX_SCALE);
  return { x: x + width / 2, y: y + height / 2, scale };
}

function objectView([left, top, right, bottom]) {
  const side = Math.max(3 * (right - left), 3 * (bottom - top), 160);
  const scale = Math.min(svg.clientWidth, svg.clientHeight) / side;
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const clampScale = (scale) => clamp(scale, wholeView().scale, MAX_SCALE);

function setView({ x, y, scale }) {
  scale = clampScale(scale);
  const width = svg.clientWidth / scale, height = svg.clientHeight / scale;
  const [left0, top0, fullWidth, fullHeight] = input.extent;
  // Keep the image in view, and centre it where it is smaller than the view.
  const keep = (centre, side, start, full) =>
    side >= full ? start + full / 2 : clamp(centre, start, start + full);
  view = { x: keep(x, width, left0, fullWidth), y: keep(y, height, top0, fullHeight), scale };
  const left = view.x - width / 2, top = view.y - height / 2;
  svg.setAttribute("viewBox", [left, top, width, height].join(" "));
  setAttributes($("in-view"), { x: left, y: top, width, height });
  $("minimap").style.display = scale > 1.2 * wholeView().scale ? "" : "none";
  svg.style.setProperty("--line", scale < 1.5 ? "1px" : "1.5px");

  // A path of all outlines would make every move slow.
  const isInView = ([x0, y0, x1, y1]) => x0 < left + width && x1 > left && y0 < top + height && y1 > top;
  const paths = new Map(); // by the colour of their class
  for (const { bounds, path, colour } of input.objects) {
    if (isInView(bounds)) paths.set(colour, (paths.get(colour) ?? "") + path);
  }
  $("edges").setAttribute("d", [...paths.values()].join(""));
  $("outlines").setAttribute("d", paths.get("") ?? "");
  paths.delete("");
  $("classes").replaceChildren(...[...paths].map(([colour, d]) => {
    const element = document.createElementNS(svg.namespaceURI, "path");
    setAttributes(element, { d, stroke: colour });
    return element;
  }));

  // The first tile is the overview. The browser decodes the others only when they are needed.
  const isZoomed = scale * Math.max(fullWidth, fullHeight) > 1400;
  input.tiles.forEach((tile, index) => {
    const bounds = [tile.x, tile.y, tile.x + tile.width, tile.y + tile.height];
    const element = $("tiles").children[index];
    const isShown = index === 0 || (isZoomed && isInView(bounds));
    if (isShown && !element.hasAttribute("href")) element.setAttribute("href", tile.href);
    element.style.display = isShown ? "" : "none";
  });
  const reduced = input.step > 1 ? `, drawn at 1/${input.step} resolution` : "";
  const onMap = input.is_map ? " on its map (the image is unavailable)" : "";
  const objects = input.count === 1 ? "1 object" : `${input.count} objects`;
  $("about").textContent = `${objects}${onMap}${reduced}, zoom ${Math.round(scale * 100)}%`;
}

function zoom(factor, point = view) {
  const scale = clampScale(view.scale * factor), ratio = view.scale / scale;
  setView({ x: point.x + (view.x - point.x) * ratio, y: point.y + (view.y - point.y) * ratio, scale });
}

function showInput(next) {
  if (next === input) return;
  input = next;
  $("source").textContent = input.source;
  $("tiles").replaceChildren(...input.tiles.map(({ x, y, width, height }) => {
    const element = document.createElementNS(svg.namespaceURI, "image");
    setAttributes(element, { x, y, width, height, preserveAspectRatio: "none" });
    return element;
  }));
  for (const id of ["dashed-edges", "dashed"]) $(id).setAttribute("d", input.dashed);
  $("tiles").firstChild.id = "overview";
  const [, , width, height] = input.extent, scale = MINIMAP_SIDE / Math.max(width, height);
  setAttributes($("minimap"), { viewBox: input.extent.join(" "), width: width * scale, height: height * scale });
}

function select(object) {
  selected = object;
  for (const id of ["selected-edge", "selected"]) $(id).setAttribute("d", object?.path ?? "");
  const some = input.objects.length < input.count ? ` Only the ${input.objects.length} most doubtful can be clicked.` : "";
  const dashed = input.dashed ? " Dashed objects are counted under a neighbouring input." : "";
  $("status").textContent = object
    ? `Row ${object.row} of objects.csv`
    : `Scroll to zoom, drag to move, click an object.${some}${dashed}`;

  const names = ["source", "object", ...columns];
  const cells = object ? [input.source, object.number, ...object.cells] : [];
  $("cells").replaceChildren(...cells.flatMap((cell, index) => {
    const [group, name, value] = ["div", "dt", "dd"].map((tag) => document.createElement(tag));
    name.textContent = names[index];
    value.textContent = cell;
    group.append(name, value);
    return cell === "" ? [] : [group];
  }));

  $("previous").disabled = !neighbour(-1);
  $("next").disabled = !neighbour(1);
  for (const link of document.querySelectorAll("main a")) {
    const isCurrent = link.hash === `#row${object?.row}` || link.hash === `#input${input.index}`;
    (link.closest("tr") ?? link).classList.toggle("current", isCurrent);
  }
}

const neighbour = (offset) => input.objects[(selected?.rank ?? -1) + offset];

function showFragment() {
  const [, kind, number] = location.hash.match(/^#(input|row)(\d+)$/) ?? [];
  const object = kind === "row" ? objectsByRow.get(+number) : undefined;
  const named = kind === "input" ? inputs.find(({ index }) => index === +number) : undefined;
  showInput(object?.input ?? named ?? input ?? inputs[0]);
  select(object);
  if (kind === "row" && !object) $("status").textContent = `Row ${number} is not on this page.`;
  setView(object ? objectView(object.bounds) : wholeView());
}

function goTo(fragment) {
  location.hash = fragment;
  showFragment(); // the fragment may be the same as before, after the reader has moved away
}

function pointOf(event, element = svg) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
}

// Return the object under a point, or else the smallest whose box is within a few screen pixels.
function objectAt({ x, y }) {
  const margin = 4 / view.scale, context = document.createElement("canvas").getContext("2d");
  const area = ({ bounds: [left, top, right, bottom] }) => (right - left) * (bottom - top);
  const near = input.objects.filter(({ bounds: [left, top, right, bottom] }) =>
    x > left - margin && x < right + margin && y > top - margin && y < bottom + margin);
  near.sort((a, b) => area(a) - area(b));
  return near.find(({ path }) => context.isPointInPath(new Path2D(path), x, y, "evenodd")) ?? near[0];
}

let drag;
svg.onpointerdown = (event) => {
  if (event.button === 0) drag = { x: event.clientX, y: event.clientY, view, hasMoved: false };
};
onpointermove = (event) => {
  if (!drag) return;
  const dx = event.clientX - drag.x, dy = event.clientY - drag.y, { x, y, scale } = drag.view;
  drag.hasMoved ||= Math.hypot(dx, dy) > 3;
  if (drag.hasMoved) setView({ x: x - dx / scale, y: y - dy / scale, scale });
};
onpointerup = (event) => {
  if (drag && !drag.hasMoved) select(objectAt(pointOf(event)));
  drag = undefined;
};
onpointercancel = () => (drag = undefined);
svg.ondblclick = (event) => zoom(2, pointOf(event));
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 40 : 1); // or else it is in lines
  zoom(2 ** (-pixels / 250), pointOf(event));
}, { passive: false });

$("minimap").onclick = (event) => {
  const { x, y } = pointOf(event, $("minimap"));
  setView({ x, y, scale: view.scale });
};
$("zoom-in").onclick = () => zoom(2);
$("zoom-out").onclick = () => zoom(1 / 2);
$("zoom-whole").onclick = () => setView(wholeView());
$("show-outlines").onchange = ({ target }) => ($("objects").style.display = target.checked ? "" : "none");
$("previous").onclick = () => goTo(`row${neighbour(-1).row}`);
$("next").onclick = () => goTo(`row${neighbour(1).row}`);
$("go-to").onchange = ({ target }) => target.value && goTo(`row${target.value}`);
for (const link of document.querySelectorAll("main a")) {
  if (link.hash) link.onclick = () => goTo(link.hash);
}
onhashchange = showFragment;
showFragment();
new ResizeObserver(() => setView(view)).observe(svg);
