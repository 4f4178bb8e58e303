"use strict";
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
