"use strict";

const REFRESH_MS = 3000;
const MEDIA_TYPE = "application/vnd.api+json";
const notice = document.getElementById("notice");

function tell(message) {
  notice.textContent = message;
  notice.hidden = !message;
}

// A form's fields as a JSON:API resource. Checkboxes of one name make a list.
function resourceOf(form, submitter) {
  const parts = { attributes: {}, relationships: {} };
  for (const field of form.elements) {
    if (!field.name || (field.type === "submit" && field !== submitter)) continue;
    const type = field.dataset.link;
    const value = type ? { type, id: field.value } : "json" in field.dataset ? JSON.parse(field.value) : field.value;
    const [holder, key] = type ? [parts.relationships[field.name] ??= {}, "data"] : [parts.attributes, field.name];
    if (field.type === "checkbox") holder[key] = [...(holder[key] ?? []), ...(field.checked ? [value] : [])];
    else holder[key] = value;
  }
  return parts;
}

async function send(method, route, parts) {
  const [type, id, verb] = route.split("/");
  const response = await fetch(`/api/${route}`, {
    method,
    headers: { "Content-Type": MEDIA_TYPE, "X-CSRFToken": document.querySelector("meta[name=csrf]").content },
    body: method === "DELETE" || verb ? undefined : JSON.stringify({ data: { type, id, ...parts } }),
  });
  if (!response.ok) throw new Error((await response.json()).errors.map((error) => error.detail).join(" "));
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.send) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  try {
    await send(...form.dataset.send.split(" "), resourceOf(form, submitter));
    const key = submitter?.dataset.thenUnfreeze;
    if (key) await send("PATCH", `tickets/${key}`, { attributes: { frozen: false } });
    form.reset();
    location.reload();
  } catch (error) {
    tell(error.message);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form && "atOnce" in target.form.dataset) target.form.requestSubmit();
});

async function refresh() {
  try {
    const response = await fetch(location.href);
    if (response.redirected) location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (next && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
    }
    if (notice.textContent.startsWith("The server does not")) tell("");
  } catch {
    tell("The server does not answer, so this page may be out of date.");
  }
}

if (document.querySelector("[data-live]")) setInterval(() => document.hidden || refresh(), REFRESH_MS);
