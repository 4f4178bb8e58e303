"use strict";

// The layout compares every pair, so a large memory shows only the notes nearest the open one.
const NODES_SHOWN = 250;
// Without a pointer to hover with, every dot needs room for its name.
const NODES_NAMED = 12;
const MARGIN = 36;
const LINE_HEIGHT = 15;

// The open note, then those one link away, and so on. The unlinked come last.
function nearest(start, notes, count) {
  const found = new Set([start]);
  for (const note of found) {
    for (const other of note.neighbours) if (found.size < count) found.add(other);
  }
  return [...(notes.length <= count ? new Set([...found, ...notes]) : found)];
}

// Each coordinate runs from -1 to 1.
function layOut(notes) {
  const points = new Map(notes.map((note, index) => {
    const radius = 20 * Math.sqrt(index + 1);
    return [note, { x: radius * Math.cos(index * 2.4), y: radius * Math.sin(index * 2.4) }];
  }));
  for (let heat = 30; heat > 0.3; heat *= 0.97) {
    for (const [note, point] of points) {
      let [x, y] = [-point.x * 0.12, -point.y * 0.12];
      for (const [other, place] of points) {
        const [dx, dy] = [point.x - place.x, point.y - place.y];
        const force = 260 / (dx * dx + dy * dy + 1) - (note.neighbours.has(other) ? 0.2 : 0);
        x += dx * force;
        y += dy * force;
      }
      const step = Math.min(1, heat / (Math.hypot(x, y) || 1));
      point.x += x * step;
      point.y += y * step;
    }
  }
  for (const axis of ["x", "y"]) {
    const reach = Math.max(40, ...[...points.values()].map((point) => Math.abs(point[axis])));
    for (const point of points.values()) point[axis] /= reach;
  }
  return points;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function overlap(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < LINE_HEIGHT;
}

// Above or below its dot, inside the picture, and clear of what is `taken`.
function placeName(text, dot, halfWidth, taken) {
  const width = text.getComputedTextLength() + 6;
  const room = Math.max(halfWidth - width / 2, 0);
  const places = [0, 0.4, -0.4].flatMap((shift) => [-17, 17].map((rise) => (
    { x: Math.max(-room, Math.min(room, dot.x + shift * width)), y: dot.y + rise, width }
  )));
  const free = places.find((place) => !taken.some((other) => overlap(place, other)));
  if (free) taken.push(free);
  return { place: free ?? places[0], isFree: Boolean(free) };
}

let wholeLayout;

// Returns how many notes it drew.
function drawGraph(svg, open, notes) {
  const { width, height } = svg.getBoundingClientRect();
  const needsNames = matchMedia("(hover: none), (max-width: 60rem)").matches;
  const shown = nearest(open, notes, needsNames ? NODES_NAMED : NODES_SHOWN);
  const layout = shown.length === notes.length ? (wholeLayout ??= layOut(notes)) : layOut(shown);
  const dots = shown.map((note) => {
    const [x, y] = [layout.get(note).x * (width / 2 - MARGIN), layout.get(note).y * (height / 2 - MARGIN)];
    const text = shape("text", { dy: 4 }, note.title.replace(/^(.{28}).{2,}/su, "$1\u2026"));
    const isNear = note === open || open.neighbours.has(note);
    const classes = [note.type, note.stale ? "hollow" : "", isNear ? "" : "far"].join(" ");
    const circle = shape("circle", { cx: x, cy: y, r: note === open ? 9 : 5 });
    const link = shape("a", { href: note.address, class: classes, tabindex: -1, "aria-label": note.title }, circle, text);
    return { note, x, y, width: 10, text, link, isNear };
  });
  svg.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
  svg.replaceChildren(...dots.map((dot) => dot.link));

  // Among many dots only those next to the open note are named, or nobody could tell whose is which.
  const named = dots.filter((dot) => dot.isNear || dots.length <= NODES_NAMED);
  const taken = [...named];
  const names = dots.map((dot) => placeName(dot.text, dot, width / 2, named.includes(dot) ? taken : []));
  const drawn = new Map();
  for (const [position, dot] of dots.entries()) {
    const { place, isFree } = names[position];
    const isNamed = dot.note === open || (isFree && named.includes(dot));
    dot.text.setAttribute("x", place.x);
    dot.text.setAttribute("y", place.y);
    if (isNamed || !needsNames) drawn.set(dot.note, dot);
    else dot.link.remove();
    dot.link.classList.toggle("crowded", !isNamed);
  }
  svg.prepend(...[...drawn.values()].flatMap(({ note, x: x1, y: y1 }) => (
    note.linked.filter((other) => drawn.has(other)).map((other) => {
      const { x: x2, y: y2 } = drawn.get(other);
      return shape("line", { x1, y1, x2, y2, class: [note, other].includes(open) ? "near" : "" });
    })
  )));
  return drawn.size;
}
