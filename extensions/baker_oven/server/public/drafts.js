"use strict";
// What is typed into a form is kept in this tab until the server has saved it.

const copyOfTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

const drafts = {
  prefix: () => `draft ${document.body.dataset.user} ${location.pathname} `,
  key: (form) => drafts.prefix() + form.getAttribute("id"),
  read: (key) => JSON.parse(sessionStorage.getItem(key)) ?? {},
  has: (form) => drafts.key(form) in sessionStorage,
  forget: (form) => sessionStorage.removeItem(drafts.key(form)),

  // With a field goes what it was made from, so that a draft never looks newer than it is.
  keep(form, names) {
    const data = new FormData(form);
    const draft = drafts.read(drafts.key(form));
    for (const name of names) draft[name] = data.getAll(name);
    for (const name of ["once", "version", ...names.map((each) => `seen-${each}`)]) {
      if (data.has(name)) draft[name] = data.getAll(name);
    }
    sessionStorage.setItem(drafts.key(form), JSON.stringify(draft));
  },

  restore(form) {
    const draft = drafts.read(drafts.key(form));
    form.dispatchEvent(new CustomEvent("restoring-draft", { detail: draft, bubbles: true }));
    // A refused form comes back from the server with all that was typed.
    if ("refused" in form.dataset) return drafts.keep(form, Object.keys(draft));
    for (const field of form.elements) {
      const values = draft[field.name];
      if (!values) continue;
      if (field.matches("[type=checkbox], [type=radio]")) field.checked = values.includes(field.value);
      else if (field.multiple) for (const each of field.options) each.selected = values.includes(each.value);
      else field.value = values[0] ?? "";
    }
    form.closest("details")?.setAttribute("open", "");
    if (Object.keys(draft).some((name) => name.startsWith("seen-"))) drafts.sayUnsaved(form);
  },

  sayUnsaved(form) {
    const note = copyOfTemplate("unsaved-changes");
    note.querySelector("a").addEventListener("click", (event) => {
      event.preventDefault();
      drafts.forget(form);
      location.reload();
    });
    form.prepend(note);
  },

  typedText: (key) =>
    Object.entries(drafts.read(key))
      .filter(([name]) => !/^(once|version|seen-.*)$/.test(name))
      .flatMap(([, values]) => values)
      .join("\n\n")
      .trim(),

  restoreAll() {
    const unsent = document.getElementById("unsent");
    unsent.replaceChildren();
    for (const key of Object.keys(sessionStorage).filter((each) => each.startsWith(drafts.prefix()))) {
      const form = document.getElementById(key.slice(drafts.prefix().length));
      if (form) drafts.restore(form);
      else if (drafts.typedText(key)) unsent.append(drafts.asNote(key));
    }
  },

  asNote(key) {
    const note = copyOfTemplate("unsent-text");
    note.querySelector("pre").textContent = drafts.typedText(key);
    note.querySelector("button").addEventListener("click", () => {
      sessionStorage.removeItem(key);
      note.remove();
    });
    return note;
  },
};

document.addEventListener("input", ({ target: field }) => {
  if (!field.form?.matches("[data-draft]") || !field.name || field.type === "password") return;
  drafts.keep(field.form, [field.name]);
  const key = drafts.key(field.form);
  const isEdit = `seen-${field.name}` in drafts.read(key);
  if (!isEdit && !drafts.typedText(key)) drafts.forget(field.form);
});

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-discard]")?.closest("form");
  if (form) drafts.forget(form);
});

document.addEventListener("submit", ({ target }) => {
  if (target.getAttribute("action") === "/logout") sessionStorage.clear();
});
