"use strict";

const RESEND_AFTER_MS = 5000;
const sentAt = new WeakMap();

// Forms with a password are sent without htmx. After a double click, the browser would drop the
// first answer, and with it the new session's cookie.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.querySelector("[type=password]")) return;
  if (event.timeStamp - sentAt.get(form) < RESEND_AFTER_MS) event.preventDefault();
  else sentAt.set(form, event.timeStamp);
});

// A button with `data-copies` puts the field of that id on the clipboard.
document.addEventListener("click", async ({ target: button }) => {
  const field = document.getElementById(button.dataset.copies);
  if (!field) return;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: copy it yourself";
  }
});
