// Fetches the console's pages with its credential, and puts them in the shell. The pages
// are made, and their text escaped, by the server. Storage belongs to one port; a cookie would not.

const root = document.documentElement;
const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const refreshTime = 2000;
const fastRefreshTime = 400;
const typingTime = 250;
const toastTime = 8000;

/** Counts the user's requests, so that a slow reply cannot replace a later one. */
let turn = 0;
let refreshTimer = 0;
let typingTimer = 0;

/** @typedef {{ url: string, status: number, content: DocumentFragment }} Reply */

/**
 * Returns null once it has said that the console is closed.
 * @param {string} url
 * @param {{ body?: URLSearchParams, headers?: Record<string, string> }} [options]
 * @returns {Promise<Reply | null>}
 */
async function request(url, { body, headers } = {}) {
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers: { ...headers, Authorization: `Bearer ${localStorage.getItem("credential")}` },
    });
    if (response.status === 401) return close("locked");
    const template = document.createElement("template");
    const text = await response.text();
    if (response.headers.get("Content-Type")?.startsWith("text/html")) template.innerHTML = text;
    else template.content.append(Object.assign(document.createElement("p"), { textContent: text, className: "note bad" }));
    return { url: response.url, status: response.status, content: template.content };
  } catch {
    return close("stopped");
  }
}

/** @param {"locked" | "stopped"} why */
function close(why) {
  turn++;
  clearTimeout(refreshTimer);
  app.replaceChildren(/** @type {HTMLTemplateElement} */ (document.getElementById(why)).content.cloneNode(true));
  focus(app.querySelector("h1"));
  return null;
}

/** @param {Element | null | undefined} element */
function focus(element, preventScroll = false) {
  if (element instanceof HTMLElement) element.focus({ preventScroll });
  return Boolean(element);
}

/**
 * Shows a page. A form's refusal goes above the form, and leaves what was typed.
 * @param {string} url
 * @param {{ body?: URLSearchParams, form?: HTMLFormElement, replace?: boolean }} [options]
 */
async function go(url, { body, form, replace } = {}) {
  const mine = ++turn;
  clearTimeout(typingTimer);
  clearTimeout(refreshTimer);
  app.ariaBusy = "true";
  form?.classList.add("sending");
  const reply = await request(url, { body });
  form?.classList.remove("sending");
  app.ariaBusy = "false";
  if (!reply || mine !== turn) return;
  if (form && !reply.content.querySelector("main")) {
    for (const old of app.querySelectorAll("[data-refusal]")) old.remove();
    const refusal = reply.content.firstElementChild;
    (form.closest(".row, .title, .actions") ?? form).before(reply.content);
    refusal?.scrollIntoView({ block: "nearest" });
  } else if (form?.matches("[data-auto]") && reply.status === 200) {
    history.replaceState(null, "", reply.url);
    swapLiveParts(reply.content);
  } else {
    showPage(reply, new URL(url, location.href).hash, replace);
  }
  refreshLater();
}

/**
 * @param {Reply} reply
 * @param {string} hash
 * @param {boolean} [replace]
 */
function showPage(reply, hash, replace) {
  const address = new URL(reply.url);
  address.searchParams.delete("notice");
  const same = address.pathname + address.search === location.pathname + location.search;
  const [focused, top] = [document.activeElement?.id, scrollY];
  history[same || replace ? "replaceState" : "pushState"](null, "", address.href + hash);
  app.replaceChildren(reply.content);
  document.title = `${app.querySelector("main")?.dataset.title ?? "Error"} · mcprun`;
  scrollTo(0, same ? top : 0);
  announce(app.querySelector(".toast"));
  if (focus(app.querySelector("[data-focus]"))) return;
  if (!(same && focused && focus(document.getElementById(focused), true))) focus(app.querySelector("h1"), true);
  if (hash) document.getElementById(hash.slice(1))?.scrollIntoView();
}

/**
 * Screen readers speak only what changes in a region that was there before.
 * @param {Element | null} toast
 */
function announce(toast) {
  /** @type {HTMLElement} */ (document.getElementById("said")).textContent = toast?.firstElementChild?.textContent ?? "";
  if (toast?.matches("[data-brief]")) setTimeout(() => toast.remove(), toastTime);
}

/** What each live part was when it came, before the user typed or unfolded anything in it. */
const received = new WeakMap();

/** @param {DocumentFragment} content */
function swapLiveParts(content) {
  for (const old of app.querySelectorAll("[data-live]")) {
    const next = content.getElementById(old.id);
    if (!next || next.outerHTML === received.get(old)) continue;
    if (old.getAttribute("data-live") === "reload") return void go(location.href, { replace: true });
    const link = old.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : undefined;
    received.set(next, next.outerHTML);
    old.replaceWith(next);
    if (link) focus([...next.querySelectorAll("a")].find((a) => a.getAttribute("href") === link), true);
    else if (link === null) focus(next.querySelector("[data-focus]") ?? app.querySelector("h1"));
  }
}

function refreshLater() {
  for (const part of app.querySelectorAll("[data-live]")) {
    if (!received.has(part)) received.set(part, part.outerHTML);
  }
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(refresh, app.querySelector("[data-live=fast]") ? fastRefreshTime : refreshTime);
}

async function refresh() {
  const mine = turn;
  if (!document.hidden) {
    const reply = await request(app.querySelector("main [data-live]") ? location.href : "/pulse", { headers: { "Mcprun-Refresh": "1" } });
    if (reply && mine === turn) swapLiveParts(reply.content);
  }
  if (mine === turn) refreshLater();
}

/** @param {HTMLElement} button */
async function browse(button) {
  const picker = button.closest(".picker");
  const [input, listing] = [picker?.querySelector("input"), picker?.querySelector(".listing")];
  if (!input || !listing) return;
  const chosen = button.dataset.browse;
  const reply = await request(`/folders?${new URLSearchParams({ path: chosen ? decodeURIComponent(chosen) : input.value })}`);
  if (!reply) return;
  listing.replaceChildren(reply.content);
  const group = listing.firstElementChild;
  if (chosen) input.value = decodeURIComponent(group?.getAttribute("data-at") ?? "");
  focus(group);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 */
function submit(form, button) {
  const url = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) fields.append(name, String(value));
  if (form.getAttribute("method") === "post") {
    if (!form.classList.contains("sending")) void go(url.href, { body: fields, form });
    return;
  }
  for (const [name, value] of fields) {
    if (value) url.searchParams.append(name, value);
  }
  void go(url.href, { form });
}

app.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(/** @type {HTMLFormElement} */ (event.target), event.submitter);
});

app.addEventListener("input", (event) => {
  const form = /** @type {HTMLElement} */ (event.target).closest("form");
  clearTimeout(typingTimer);
  if (form?.matches("[data-auto]")) typingTimer = setTimeout(() => submit(form), typingTime);
});

app.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target).closest("a, button");
  if (!(target instanceof HTMLElement)) return;
  const href = target.getAttribute("href");
  // The second half of a double click must not answer the question that has just appeared.
  if (event.detail > 1 && target.matches("form button")) event.preventDefault();
  else if (target.matches("[data-browse]")) void browse(target);
  else if (target.matches("[data-back]")) history.back();
  else if (target.matches("[data-dismiss]")) target.parentElement?.remove();
  else if (href && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    if (href.startsWith("#")) focus(document.getElementById(href.slice(1)));
    else void go(href);
  }
});

addEventListener("popstate", () => void go(location.href, { replace: true }));

const { credential, page } = root.dataset;
delete root.dataset.credential;
if (credential) localStorage.setItem("credential", credential);
if (page) history.replaceState(null, "", page);
void go(location.href, { replace: true });
