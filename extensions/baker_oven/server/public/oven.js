"use strict";
// htmx sends the forms and fetches the page again. This decides what of an answer is shown.

const REFRESH_MS = 3000;
const notice = document.getElementById("notice");
// By id: each live part as the server last sent it.
const lastSent = new Map();

// A refresh that works ends only a notice that a refresh began.
function tell(message, { needsSignIn = false, isFromRefresh = false } = {}) {
  if (isFromRefresh && !notice.hidden && !notice.isFromRefresh && !needsSignIn) return;
  notice.querySelector("span").textContent = message;
  notice.querySelector("a").hidden = !needsSignIn;
  notice.hidden = !message;
  notice.isFromRefresh = isFromRefresh;
}

function tellOfFailure({ xhr: { status }, requestConfig: { verb, elt } }) {
  const isFromRefresh = elt.id === "refresh";
  if (status === 401 || status === 403) {
    return tell("Your session has ended. What you typed is kept.", { needsSignIn: true, isFromRefresh });
  }
  let cause = status ? `The server answered with error ${status}` : "The server does not answer";
  if (status === 404) cause = "This is gone, or you can no longer see it";
  if (verb === "get") return tell(`${cause}, so this page may be out of date.`, { isFromRefresh });
  tell(`${cause}, so that may not be saved. What you typed is kept: try again.`);
  // Such a form has no button to try again with, so it goes back to what is stored.
  if (elt.matches("form:not([data-draft])")) elt.reset();
}

const withoutTokens = (part) => part.outerHTML.replace(/name="(once|csrfmiddlewaretoken)" value="[^"]*"/g, "");
const versionsIn = (part) => [...part.querySelectorAll("form:has([name=version])")]
  .map((form) => `${form.getAttribute("id")} ${form.elements.version.getAttribute("value")}`).join();

function isInUse(part) {
  const selection = getSelection();
  return (
    part.querySelector("details.menu[open], .htmx-request, .refusal, :is(input, select, textarea):focus") ||
    [...part.querySelectorAll("form")].some(drafts.has) ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

function replaceLivePart(part, next) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const scrolled = part.scrollLeft;
  const isAtEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 8;
  lastSent.set(part.id, withoutTokens(next));
  for (const details of part.querySelectorAll("details[id]")) {
    next.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  part.replaceWith(next);
  htmx.process(next);
  next.scrollLeft = scrolled;
  if (isAtEnd && "follow" in next.dataset) scrollTo(0, document.documentElement.scrollHeight);
  if (!focused) return;
  const isSame = (each) => each.href === focused.href && (each.href || each.textContent === focused.textContent);
  [...next.querySelectorAll(focused.tagName)].find(isSame)?.focus({ preventScroll: true });
}

function showLiveParts(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || withoutTokens(next) === lastSent.get(part.id)) continue;
    if (part.dataset.live === "pinned") {
      // A button must not come to mean something else under the person's hand.
      if (versionsIn(part) !== versionsIn(next)) part.querySelector(".outdated").hidden = false;
    } else if (!isInUse(part)) replaceLivePart(part, next);
  }
}

function takeInPage() {
  for (const part of document.querySelectorAll("[data-live]")) lastSent.set(part.id, withoutTokens(part));
  drafts.restoreAll();
  const refusal = document.querySelector(".refusal");
  refusal?.closest("details")?.setAttribute("open", "");
  refusal?.focus();
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  // Signing in again, in any tab, changes the token.
  const token = document.cookie.match(/(?:^|; )oven_csrf=([^;]+)/)?.[1];
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token;
});

document.addEventListener("htmx:beforeRequest", ({ target: form, detail: { xhr } }) => {
  if (!form.matches("form[data-draft]")) return;
  // On the form itself, since another answer may take it off the page before its own comes.
  const forgetIfSaved = () => xhr.status >= 200 && xhr.status < 300 && drafts.forget(form);
  form.addEventListener("htmx:beforeOnLoad", forgetIfSaved, { once: true });
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isFromRefresh = detail.requestConfig.elt.id === "refresh";
  const isOurs = Boolean(detail.xhr.getResponseHeader("Oven-Page"));
  detail.shouldSwap = isOurs && !isFromRefresh;
  detail.isError = false;
  if (!isOurs && detail.xhr.status >= 400) return tellOfFailure(detail);
  tell("", { isFromRefresh });
  if (isFromRefresh) showLiveParts(detail.xhr.responseText);
});

document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "page" && takeInPage());
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, ({ detail }) => tellOfFailure(detail));
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
}

document.addEventListener("click", ({ target }) => closeMenus(target));
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.metaKey;
  if (key === "Escape") {
    target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus(null);
  } else if (key === "Enter" && hasModifier && target.matches("textarea")) {
    target.form?.requestSubmit();
  }
});

function refresh() {
  const poller = document.getElementById("refresh");
  if (poller && !document.hidden && document.querySelector("main [data-live]")) htmx.trigger(poller, "refresh");
}

takeInPage();
setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);

// The forms of the pages that are still sent to the API.
const MEDIA_TYPE = "application/vnd.api+json";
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
    headers: { "Content-Type": MEDIA_TYPE, "X-CSRFToken": document.cookie.match(/oven_csrf=([^;]+)/)[1] },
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
document.addEventListener("change", ({ target }) => {
  if (target.form && "atOnce" in target.form.dataset) target.form.requestSubmit();
});
