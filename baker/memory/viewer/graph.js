"use strict";

// The layout compares every pair, so a large memory shows only the notes nearest the open one.
const NODES_SHOWN = 250;
const SIZE = 600;

function nearest(start, notes) {
  const found = new Set([start]);
  for (const note of found) {
    for (const other of note.neighbours) if (found.size < NODES_SHOWN) found.add(other);
  }
  return notes.length <= NODES_SHOWN ? notes : [...found];
}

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
  const reach = Math.max(60, ...[...points.values()].map(({ x, y }) => Math.hypot(x, y)));
  for (const point of points.values()) {
    point.x *= (SIZE / 2 - 40) / reach;
    point.y *= (SIZE / 2 - 40) / reach;
  }
  return points;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function label(note, { x, y }) {
  const place = { x: Math.max(150 - SIZE / 2, Math.min(SIZE / 2 - 150, x)), y: y - 15 };
  return shape("text", place, note.title.replace(/^(.{36}).{2,}/su, "$1\u2026"));
}

let wholeLayout;

function drawGraph(svg, open, notes) {
  const shown = nearest(open, notes);
  const points = shown === notes ? (wholeLayout ??= layOut(notes)) : layOut(shown);
  const [lines, dots] = [[], []];
  for (const [note, { x, y }] of points) {
    for (const other of note.linked.filter((linked) => points.has(linked))) {
      const { x: x2, y: y2 } = points.get(other);
      lines.push(shape("line", { x1: x, y1: y, x2, y2, class: [note, other].includes(open) ? "near" : "" }));
    }
    const isNear = note === open || open.neighbours.has(note);
    const classes = [note.type, note.stale ? "hollow" : "", isNear ? "" : "far"].join(" ");
    const dot = shape("circle", { cx: x, cy: y, r: note === open ? 9 : 5 });
    dots.push(shape("a", { href: note.address, class: classes, tabindex: -1 }, dot, label(note, { x, y })));
  }
  svg.setAttribute("viewBox", `${-SIZE / 2} ${-SIZE / 2} ${SIZE} ${SIZE}`);
  svg.replaceChildren(...lines, ...dots);
}
