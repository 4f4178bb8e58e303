"use strict";
// A comment on a line of the diff is one more field of the review's form.

const NOTE = "note on ";

function nameOf(button) {
  return `${NOTE}${button.closest(".file").dataset.path}, ${button.dataset.place}`;
}

// Under its line. If the diff no longer has that line, it goes in the form itself.
function noteNamed(name, button) {
  const [existing] = document.getElementsByName(name);
  if (existing) return existing;
  const note = copyOfTemplate("line-note");
  note.querySelector("span").textContent = `Your comment on ${button?.dataset.place ?? name.slice(NOTE.length)}`;
  note.querySelector("textarea").name = name;
  if (button) {
    button.closest(".file").open = true;
    button.parentElement.after(note);
  } else document.getElementById("other-notes").append(note);
  return note.querySelector("textarea");
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-place]")) noteNamed(nameOf(target), target).focus();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && target.matches("[data-place]")) {
    const buttons = [...target.closest(".file").querySelectorAll("[data-place]")];
    buttons[buttons.indexOf(target) + step]?.focus();
    event.preventDefault();
  } else if (key === "Escape" && target.matches(".line-note textarea") && !target.value) {
    target.parentElement.previousElementSibling?.querySelector("button")?.focus();
    target.parentElement.remove();
  }
});

document.addEventListener("restoring-draft", ({ detail: draft }) => {
  const names = Object.keys(draft).filter((name) => name.startsWith(NOTE) && draft[name][0]);
  if (!names.length) return;
  const buttons = new Map([...document.querySelectorAll("[data-place]")].map((each) => [nameOf(each), each]));
  for (const name of names) noteNamed(name, buttons.get(name)).value = draft[name][0];
});
