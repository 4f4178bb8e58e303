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
  if (verb === "get" || elt.matches(".preview")) return tell(`${cause}, so this page may be out of date.`, { isFromRefresh });
  tell(`${cause}, so that may not be saved. What you typed is kept: try again.`);
  // Such a form has no button to try again with, so it goes back to what is stored.
  if (elt.matches("form:not([data-draft])")) elt.reset();
}

const withoutTokens = (part) => part.outerHTML.replace(/name="(once|csrfmiddlewaretoken)" value="[^"]*"/g, "");

function isInUse(part) {
  const selection = getSelection();
  return (
    part.querySelector("details.menu[open], form.htmx-request, .refusal, :is(input, select, textarea):focus") ||
    [...part.querySelectorAll("form")].some(drafts.has) ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

function replaceLivePart(part, next) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const isAtEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 8;
  lastSent.set(part.id, withoutTokens(next));
  for (const details of part.querySelectorAll("details[id]")) {
    next.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  part.replaceWith(next);
  htmx.process(next);
  if (isAtEnd && "follow" in next.dataset) scrollTo(0, document.documentElement.scrollHeight);
  if (!focused) return;
  const isSame = (each) => each.href === focused.href && (each.href || each.textContent === focused.textContent);
  [...next.querySelectorAll(focused.tagName)].find(isSame)?.focus({ preventScroll: true });
}

function showLiveParts(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  let isOutdated = false;
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next) continue;
    if (part.dataset.live === "pinned") isOutdated ||= next.dataset.mark !== part.dataset.mark;
    else if (withoutTokens(next) !== lastSent.get(part.id) && !isInUse(part)) replaceLivePart(part, next);
  }
  if (!isOutdated) return;
  // A button must not come to mean something else under the person's hand.
  // But a part that awaits a check or a merge is expected to change.
  const isDeciding = document.querySelector("[data-live=pinned]:not([data-awaiting]) form") || isInUse(document.body);
  if (isDeciding) document.getElementById("outdated").hidden = false;
  else location.reload();
}

function takeInPage() {
  for (const part of document.querySelectorAll("[data-live]")) lastSent.set(part.id, withoutTokens(part));
  drafts.restoreAll();
  const refusal = document.querySelector(".refusal");
  refusal?.closest("details")?.setAttribute("open", "");
  refusal?.focus();
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  // htmx would scroll to the address's anchor after every answer.
  detail.path = detail.path.split("#")[0];
  // Signing in again, in any tab, changes the token.
  const token = document.cookie.match(/(?:^|; )oven_csrf=([^;]+)/)?.[1];
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token;
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) if (!value) detail.formData.delete(name);
});

document.addEventListener("htmx:confirm", (event) => {
  const question = event.detail.triggeringEvent?.submitter?.dataset.confirm;
  if (event.target.matches(".preview:not([open])") || (question && !confirm(question))) event.preventDefault();
});

document.addEventListener("htmx:beforeRequest", ({ target: form, detail: { xhr } }) => {
  if (!form.matches("form[data-draft]")) return;
  // On the form itself, since another answer may take it off the page before its own comes.
  form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr === xhr && xhr.status >= 200 && xhr.status < 300) drafts.forget(form);
  });
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isFromRefresh = detail.requestConfig.elt.id === "refresh";
  const isOurs = Boolean(detail.xhr.getResponseHeader("Oven-Page"));
  detail.shouldSwap = isOurs && !isFromRefresh;
  detail.isError = false;
  if (!isOurs && detail.xhr.status >= 400) return tellOfFailure(detail);
  tell("", { isFromRefresh });
  // A form or the filter may have changed the page since this was asked for.
  const isForThisPage = detail.requestConfig.elt.isConnected && detail.xhr.responseURL === location.href.split("#")[0];
  if (isFromRefresh && isForThisPage) showLiveParts(detail.xhr.responseText);
});

document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target.id !== "page") return;
  takeInPage();
  // The keyboard goes on from the form that was sent, not from the top of the page.
  const sent = document.getElementById(detail.requestConfig.elt.getAttribute("id"));
  if (document.activeElement === document.body) sent?.querySelector("button")?.focus({ preventScroll: true });
});
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, ({ detail }) => tellOfFailure(detail));
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.matches("#outdated button")) location.reload();
});
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.metaKey;
  if (key === "Escape") {
    target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus(null);
  } else if (key === "Enter" && hasModifier && target.matches("textarea")) {
    const buttons = target.form.querySelectorAll("button");
    if (buttons.length === 1) buttons[0].click();
  }
});

function refresh() {
  const poller = document.getElementById("refresh");
  if (poller && !document.hidden && document.querySelector("main [data-live]")) htmx.trigger(poller, "refresh");
}

takeInPage();
setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
