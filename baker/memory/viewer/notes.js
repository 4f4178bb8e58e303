const ROWS_SHOWN = 500;
const byId = (id) => document.getElementById(id);
const { name, staleDays, notes } = JSON.parse(byId("data").textContent);
const byPath = new Map(notes.map((note) => [note.path, note]));
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function prepare() {
  const scratch = element("template", {});
  for (const note of notes) {
    // Counted here, so that a page saved months ago still tells the truth.
    const known = note.last_verified ?? note.as_of;
    note.age = known && Math.floor((Date.now() - new Date(`${known}T00:00`)) / 864e5);
    note.stale = !known || note.age > staleDays;
    note.address = `#${encodeURIComponent(note.path)}`;
    note.linked = note.links.map((path) => byPath.get(path)).filter((other) => other !== note);
    note.backlinks = [];
    scratch.innerHTML = note.html;
    const tags = note.tags.map((tag) => `#${tag}`);
    note.words = fold([note.title, ...tags, scratch.content.textContent].join(" "));
  }
  for (const note of notes) for (const other of note.linked) other.backlinks.push(note);
  for (const note of notes) note.neighbours = new Set([...note.linked, ...note.backlinks]);
}

function freshness(note) {
  const when = note.age < 1 ? "today" : `${note.age} day${note.age === 1 ? "" : "s"} ago`;
  const text = note.age === null ? "never verified" : `verified ${when}`;
  return element("span", { className: note.stale ? "is-stale" : "" }, note.stale ? `stale: ${text}` : text);
}

function about(note) {
  const kind = `${note.scope === "global" ? "global " : ""}${note.type}`;
  return [element("span", { className: `kind ${note.type}` }, kind), " \u00b7 ", freshness(note)];
}

function openNote() {
  return byPath.get(decodeURIComponent(location.hash.slice(1))) ?? notes[0];
}

function showList() {
  const terms = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const inTitle = (note) => terms.filter((term) => fold(note.title).includes(term)).length;
  const found = notes
    .filter((note) => terms.every((term) => note.words.includes(term)))
    .filter((note) => ["", note.type].includes(byId("type").value))
    .filter((note) => note.stale || !byId("stale").checked)
    .sort((a, b) => inTitle(b) - inTitle(a));
  const open = openNote();
  byId("list").replaceChildren(...found.slice(0, ROWS_SHOWN).map((note) => {
    const properties = { href: note.address, className: note.type, ariaCurrent: note === open ? "page" : null };
    return element("li", {}, element("a", properties, note.title, element("small", {}, ...about(note))));
  }));
  const cut = found.length > ROWS_SHOWN ? `first ${ROWS_SHOWN} of ` : "";
  byId("count").textContent = `${cut}${found.length} note${found.length === 1 ? "" : "s"}`;
}

function searchFor(text) {
  byId("search").value = text;
  showList();
}

function showNote() {
  const note = openNote();
  if (!note) {
    byId("note").replaceChildren(element("p", {}, "No notes yet. Add one with baker memory add."));
    return;
  }
  const details = [note.confidence && `${note.confidence} confidence`, note.source && `source: ${note.source}`];
  const backlinks = note.backlinks.map((other) => element("li", {}, element("a", { href: other.address }, other.title)));
  byId("note").replaceChildren(
    element("h2", {}, note.title),
    element("div", { className: "about" }, ...about(note), details.filter(Boolean).map((text) => ` \u00b7 ${text}`).join("")),
    ...note.tags.map((tag) => element("button", { onclick: () => searchFor(`#${tag}`) }, `#${tag}`)),
    // baker rendered this from Markdown with HTML switched off.
    element("article", { innerHTML: note.html }),
    element("h3", {}, "Linked from"),
    backlinks.length ? element("ul", { id: "backlinks" }, ...backlinks) : element("p", { className: "about" }, "No note links here."),
    element("p", { className: "about" }, note.path),
  );
  drawGraph(byId("graph"), note, notes);
}

function show() {
  showList();
  showNote();
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

prepare();
document.title = byId("name").textContent = `${name} memory`;
for (const id of ["search", "type", "stale"]) byId(id).addEventListener("input", showList);
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
show();
