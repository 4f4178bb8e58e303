const ROWS_AT_A_TIME = 500;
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
    note.words = fold([note.title, ...tags, note.about, scratch.content.textContent].join(" "));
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

// An address is #path, or #path#anchor.
function addressed() {
  const [path, anchor] = location.hash.slice(1).split("#").map((part) => {
    try {
      return decodeURIComponent(part);
    } catch {
      return part;
    }
  });
  return { path, anchor, note: path ? byPath.get(path) : notes[0] };
}

// As in Obsidian, #api finds #api and #api/auth, but not #api-v2.
function matcherFor(term) {
  if (!/^#./.test(term)) return (note) => note.words.includes(term);
  const literal = term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const pattern = new RegExp(`${literal}(?![\\p{L}\\p{N}_-]|[.+#][\\p{L}\\p{N}+]|[+#])`, "u");
  return (note) => pattern.test(note.words);
}

let rowsShown = ROWS_AT_A_TIME;

function showList({ reachOpenNote = false } = {}) {
  const terms = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const matchers = terms.map(matcherFor);
  const inTitle = (note) => terms.filter((term) => fold(note.title).includes(term)).length;
  const found = notes
    .filter((note) => matchers.every((matches) => matches(note)))
    .filter((note) => ["", note.type].includes(byId("type").value))
    .filter((note) => note.stale || !byId("stale").checked)
    .sort((a, b) => inTitle(b) - inTitle(a));
  const open = addressed().note;
  while (reachOpenNote && found.indexOf(open) >= rowsShown) rowsShown += ROWS_AT_A_TIME;
  byId("list").replaceChildren(...found.slice(0, rowsShown).map((note) => {
    const properties = { href: note.address, className: note.type, ariaCurrent: note === open ? "page" : null };
    return element("li", {}, element("a", properties, note.title, element("small", {}, ...about(note))));
  }));
  const left = found.length - rowsShown;
  byId("count").textContent = `${left > 0 ? `first ${rowsShown} of ` : ""}${found.length} note${found.length === 1 ? "" : "s"}`;
  byId("more").hidden = left <= 0;
  byId("more").textContent = `Show ${Math.min(left, ROWS_AT_A_TIME)} more`;
}

function showMore() {
  const firstNew = rowsShown;
  rowsShown += ROWS_AT_A_TIME;
  showList();
  byId("list").children[firstNew].firstChild.focus();
}

function filterList() {
  rowsShown = ROWS_AT_A_TIME;
  showList();
  byId("list").scrollTop = 0;
}

function searchFor(text) {
  byId("search").value = text;
  filterList();
  byId("search").scrollIntoView({ block: "nearest" });
}

function showNote() {
  const { path, note } = addressed();
  if (!note) {
    const missing = [element("h2", {}, "Note not found"), element("p", {}, `There is no note at ${path}. It may have been removed or renamed.`)];
    byId("note").replaceChildren(...(path ? missing : [element("p", {}, "No notes yet. Add one with baker memory add.")]));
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
}

function showGraph() {
  const { note } = addressed();
  byId("graph").replaceChildren();
  const drawn = note ? drawGraph(byId("graph"), note, notes) : 0;
  byId("drawn").textContent = drawn && drawn < notes.length ? `${drawn} of ${notes.length} notes` : "";
}

// On a narrow screen the page scrolls, and on a wide one each column does.
function scrollToAddress() {
  const [list, row] = [byId("list"), document.querySelector("[aria-current]")];
  if (row) {
    const [box, own] = [list, row].map((each) => each.getBoundingClientRect());
    list.scrollTop += Math.min(own.top - box.top, 0) + Math.max(own.bottom - box.bottom, 0);
  }
  const { path, anchor } = addressed();
  const target = [...document.querySelectorAll("[data-anchor]")].find((each) => each.dataset.anchor === anchor);
  target?.classList.add("target");
  byId("note").scrollTop = 0;
  if (path) (target ?? byId("note")).scrollIntoView();
}

function show() {
  showList({ reachOpenNote: true });
  showNote();
  showGraph();
  scrollToAddress();
}

prepare();
document.title = byId("name").textContent = `${name} memory`;
history.scrollRestoration = "manual";
for (const id of ["search", "type", "stale"]) byId(id).addEventListener("input", filterList);
byId("more").addEventListener("click", showMore);
addEventListener("hashchange", show);
addEventListener("resize", showGraph);
// A link to the address that is open changes nothing, and so fires no hashchange.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") === location.hash) setTimeout(scrollToAddress);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
show();
