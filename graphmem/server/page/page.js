// Signing in, and the page's four sections. Each change is drawn at once, and then all is read again.
"use strict";

const PAGE_SIZE = 20;
const MAX_RESULTS = 500; // In one of the server's replies.
const DOUBLE_CLICK_MS = 400;
const byId = (id) => document.getElementById(id);
const isGraphShown = () => byId("stage").hasChildNodes();
// `wanted` is how many to show. After a search, `found` has all of its results.
const newListing = (chosen) => ({ memories: [], total: 0, wanted: PAGE_SIZE, ...chosen });

let me = null;
let statements = [];
let wholeProfile = false;
let listing = newListing();
let lastFocused = null;
let requests = new AbortController();
const turns = new Map();

class SignedOut extends Error {}

class ChangedElsewhere extends Error {
  constructor(now) {
    super("It was changed elsewhere, so nothing was done. The newer text is shown.");
    this.now = now;
  }
}

async function api(method, path, body, form = "json") {
  const { signal } = requests;
  const headers = { Authorization: `Bearer ${encodeURI(sessionStorage.token)}`, "Content-Type": "application/json" };
  const reply = await fetch(`v1/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }).catch(() => {
    signal.throwIfAborted();
    throw new Error("The service cannot be reached. Try again.");
  });
  if (reply.status === 401) throw new SignedOut("That token is not valid, or no longer is.");
  const content = await (reply.ok ? reply.status === 204 || reply[form]() : reply.json().catch(() => ({})));
  signal.throwIfAborted();
  if (reply.ok) return content;
  const detail = reply.status === 404 ? "It was forgotten or erased elsewhere." : content.detail;
  throw Object.assign(new Error(detail ?? `The service answered with error ${reply.status}.`), { status: reply.status });
}

// The reply, unless a later request has been made for the same section.
async function latest(section, request, onFailure) {
  turns.set(section, request);
  const [{ status }] = await Promise.allSettled([request]);
  if (turns.get(section) !== request) throw new DOMException("A later request replaced it.", "AbortError");
  if (status === "rejected") onFailure?.();
  return request;
}

// An event handler that runs once at a time, and says so when it fails.
function attempt(action) {
  let isRunning = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    const pressed = event?.type === "click" && event.currentTarget;
    if (pressed && isRunning) return;
    isRunning = true;
    if (pressed) pressed.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      if (error instanceof SignedOut) signOut();
      if (error instanceof ChangedElsewhere) changed(error.now, "");
      if (error.status === 404 && pressed) readAgain();
      if (error.name !== "AbortError") notice(error.message, { failed: true });
    } finally {
      isRunning = false;
      if (pressed) pressed.ariaBusy = null;
    }
  };
}

function notice(text, { failed = false, undo = null } = {}) {
  keepingFocus(() => {
    const dismiss = button("×", () => notice(""), { ariaLabel: "Dismiss" });
    const undoing = undo && button("Undo", undo, { id: "undo", ariaKeyShortcuts: "Control+Z Meta+Z" });
    const shown = [element("span", {}, text), undo && element("kbd", {}, "Ctrl+Z"), undoing, dismiss];
    byId("notice").replaceChildren(...shown.filter((each) => text && each));
    byId("notice").className = failed ? "failed" : "";
    document.documentElement.style.setProperty("--notice", `${byId("notice").offsetHeight}px`);
  });
}

// Where a change to the page takes the focus away, it goes to the nearest thing left. It stays in sight.
function keepingFocus(change) {
  const focused = document.activeElement;
  const { top, bottom } = focused.getBoundingClientRect();
  const card = focused.closest(".card");
  const around = [card, card?.nextSibling, card?.previousSibling, card?.parentNode.closest(".card")];
  const heading = focused.closest("section")?.querySelector("h2");
  change();
  if (focused === document.body) return;
  const places = [focused, ...around, heading, lastFocused, byId(me ? "kept-title" : "token")];
  const next = places.find((each) => each?.getClientRects().length);
  next?.focus({ preventScroll: true });
  if (bottom > 0 && top < innerHeight) next?.scrollIntoView({ block: "nearest" });
}

// Takes everything off the page, and drops the replies that are still to come.
function clear() {
  requests.abort();
  requests = new AbortController();
  turns.clear();
  [statements, wholeProfile, listing, lastFocused] = [[], false, newListing(), null];
  for (const id of ["profile", "profile-state", "memories", "count"]) byId(id).replaceChildren();
  byId("query").value = byId("typed").value = "";
  byId("forgotten").checked = byId("forgotten").disabled = false;
  byId("all").hidden = byId("more").hidden = byId("whole-profile").hidden = true;
  byId("confirm").close();
  hideGraph();
  notice("");
}

function showUser(user) {
  me = user;
  byId("user").textContent = byId("to-type").textContent = me?.user ?? "";
  byId("who").hidden = document.querySelector("main").hidden = !me;
  byId("sign-in").hidden = Boolean(me);
  byId("read-only").hidden = !me?.read_only;
  byId("erase").hidden = me?.read_only;
}

function signOut() {
  sessionStorage.removeItem("token");
  clear();
  showUser(null);
  byId("token").focus();
}

async function signIn(token) {
  signOut();
  if (!token) return;
  sessionStorage.token = token;
  const user = await api("GET", "me");
  if (user.user === null) throw new SignedOut("That token is not a person's. Ask for one made with --user.");
  showUser(user);
  readAgain();
}

// A link may carry the token after "#token=", which a browser sends to no server.
function linkedToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", location.pathname);
  return token;
}

function draw() {
  keepingFocus(() => {
    showCards(byId("profile"), wholeProfile ? statements : statements.slice(0, PAGE_SIZE), ProfileCard);
    byId("whole-profile").hidden = wholeProfile || statements.length <= PAGE_SIZE;
    byId("whole-profile").textContent = `Show all ${counted(statements.length, "line", "lines")}`;
    showCards(byId("memories"), listing.memories, listing.forgotten ? ForgottenCard : MemoryCard);
    byId("more").hidden = listing.memories.length >= listing.total;
  });
}

// `item` is a memory or a statement as it now stands.
function changed(item, message, undo) {
  const isForgotten = item.state === "forgotten";
  const updated = (each) => (each.id === item.id ? { ...each, ...item, excerpt: null } : each);
  statements = statements.filter((each) => !(isForgotten && [each.id, each.memory_id].includes(item.id))).map(updated);
  listing.memories = listing.memories.map(updated).filter((each) => (each.state === "forgotten") === !!listing.forgotten);
  draw();
  notice(message, { undo });
  readAgain();
}

function readAgain() {
  for (const read of [readMemories, readProfile, ...(isGraphShown() ? [drawGraph] : [])]) attempt(read)();
}

async function readProfile() {
  if (!statements.length) byId("profile-state").textContent = "Reading…";
  const profile = await latest("profile", api("GET", "profile"), () => byId("profile-state").replaceChildren());
  // What always applies comes first, and then the latest. A line keeps its place, so none moves under the pointer.
  const places = new Map(statements.map((each) => [each.id, each.place]));
  for (const each of profile.statements) {
    const group = !each.current ? 2 : each.standing || each.pinned ? 0 : 1;
    each.place = places.get(each.id) ?? { group, time: Date.parse(each.at) };
  }
  statements = profile.statements.sort((a, b) => a.place.group - b.place.group || b.place.time - a.place.time);
  const none = statements.length ? "" : "Nothing lasting is known about you.";
  byId("profile-state").textContent = profile.failed ? `${profile.failed} of your memories could not be read.` : none;
  draw();
}

// From the top each time, so that what was saved or forgotten meanwhile neither repeats a card nor hides one.
async function listed(state, wanted) {
  const memories = [];
  for (let offset = 0; ; offset += MAX_RESULTS) {
    const limit = Math.min(wanted - offset, MAX_RESULTS);
    const page = await api("GET", `memories?limit=${limit}&offset=${offset}&state=${state}`);
    memories.push(...page.memories);
    if (memories.length >= wanted || page.next_offset === null) return { memories, total: page.total };
  }
}

// The last forgotten first. The server lists every version, and a card shows the one that Restore brings back.
async function listedForgotten(wanted) {
  const { memories } = await listed("forgotten", Infinity);
  memories.sort((a, b) => Date.parse(b.closed_at) - Date.parse(a.closed_at));
  const seen = new Set();
  return { memories: memories.filter(({ id }) => !seen.has(id) && seen.add(id)).slice(0, wanted), total: seen.size };
}

// A search is not run again, so a result that has been corrected keeps its place.
async function stillFound(found, wanted) {
  const read = (hit) =>
    api("GET", pathOf(hit.id)).then(
      (now) => (now.text === hit.text ? { ...hit, ...now } : now),
      (error) => (error.status === 404 ? null : Promise.reject(error)),
    );
  const memories = (await Promise.all(found.slice(0, wanted).map(read))).filter(Boolean);
  return { memories, total: memories.length + found.slice(wanted).length };
}

async function readMemories() {
  const { query, more, failed, found, forgotten, wanted } = listing;
  const reading = found ? stillFound(found, wanted) : forgotten ? listedForgotten(wanted) : listed("current", wanted);
  const { total } = Object.assign(listing, await latest("memories", reading));
  const count = `${more ? "More than " : ""}${counted(total, "memory", "memories")}`;
  const unread = failed ? `; ${failed} could not be searched` : "";
  byId("count").textContent = forgotten ? `${total} forgotten` : query ? `${count} found${unread}` : found ? "" : count;
  byId("all").hidden = !found;
  draw();
}

function showListing(chosen) {
  listing = newListing(chosen);
  if (!listing.query) byId("query").value = "";
  byId("forgotten").checked = Boolean(listing.forgotten);
  byId("forgotten").disabled = Boolean(listing.query);
  draw();
  return readMemories();
}

async function search() {
  const query = byId("query").value.trim();
  if (!query) return showListing({});
  byId("count").textContent = "Searching…";
  const asked = listing;
  const searching = api("POST", "search", { query, scope: "@me", limit: MAX_RESULTS });
  const { hits, more, failed } = await latest("search", searching, () => byId("count").replaceChildren());
  if (asked === listing) await showListing({ query, found: hits.filter((hit) => hit.relevant), more, failed });
}

async function showOne(id) {
  await showListing({ found: [{ id }] });
  (byId("memories").lastChild ?? byId("kept-title")).focus();
}

async function showMore() {
  const shown = listing.memories.length;
  listing.wanted += PAGE_SIZE;
  await readMemories();
  byId("memories").children[shown]?.focus();
}

// A frame is made in place and never reused: a hidden one draws nothing, and an old one's pages stay in Back.
async function drawGraph() {
  Object.assign(byId("draw"), { textContent: "Hide the graph", ariaExpanded: "true" });
  byId("stage").replaceChildren(element("p", { className: "quiet" }, "Drawing…"));
  const srcdoc = await latest("graph", api("GET", "graph", null, "text"), hideGraph);
  const title = "The graph of your memories";
  byId("stage").replaceChildren(element("iframe", { id: "graph", title, sandbox: "allow-scripts", srcdoc }));
}

function hideGraph() {
  turns.delete("graph");
  byId("stage").replaceChildren();
  Object.assign(byId("draw"), { textContent: "Show the graph", ariaExpanded: "false" });
}

async function download() {
  const href = URL.createObjectURL(await api("GET", "export", null, "blob"));
  element("a", { href, download: "memories.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function erase() {
  const confirm = byId("typed").value;
  byId("confirm").close();
  notice("Erasing…");
  await api("POST", "erase", { confirm });
  clear();
  await Promise.all([showListing({}), readProfile()]);
  notice("Everything has been erased.");
}

// What a click does may move another button under the pointer, so the second of two presses nothing.
document.addEventListener(
  "click",
  (event) => {
    if (!event.detail || !event.target.closest("button")) return;
    if (event.detail > 1) {
      event.preventDefault();
      return event.stopPropagation();
    }
    document.body.classList.add("clicked");
    setTimeout(() => document.body.classList.remove("clicked"), DOUBLE_CLICK_MS);
  },
  { capture: true },
);
document.onkeydown = (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("button")) event.preventDefault();
  if (event.key === "Escape") event.target.closest(".card")?.closest("section").querySelector("h2").focus();
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (!isUndo || event.target.matches("textarea, input:not([type=checkbox])")) return;
  event.preventDefault(); // Or the browser takes back what was typed in the search box.
  byId("undo")?.click();
};
document.querySelector("main").addEventListener("focusin", (event) => {
  lastFocused = event.target;
  if (event.target.matches("button:focus-visible, textarea")) event.target.scrollIntoView({ block: "nearest" });
});

byId("sign-in").onsubmit = attempt(async () => {
  const token = byId("token").value.trim();
  byId("token").value = "";
  await signIn(token);
  byId("title").focus();
});
byId("sign-out").onclick = signOut;
byId("whole-profile").onclick = () => {
  wholeProfile = true;
  draw();
  byId("profile").children[PAGE_SIZE].focus();
};
byId("find").onsubmit = attempt(search);
byId("query").oninput = attempt(() => byId("query").value || search());
byId("forgotten").onchange = attempt(() => showListing({ forgotten: byId("forgotten").checked }));
byId("all").onclick = attempt(() => {
  byId("kept-title").focus();
  return showListing({});
});
byId("more").onclick = attempt(showMore);
byId("draw").onclick = () => {
  if (isGraphShown()) return hideGraph();
  attempt(drawGraph)();
  byId("picture").scrollIntoView();
};
byId("download").onclick = attempt(download);
byId("erase").onclick = () => {
  byId("typed").value = "";
  byId("really").disabled = true;
  byId("confirm").showModal();
};
byId("typed").oninput = () => (byId("really").disabled = byId("typed").value !== me.user);
byId("cancel").onclick = () => byId("confirm").close();
byId("erasing").onsubmit = attempt(erase);
window.onhashchange = attempt(() => location.hash.startsWith("#token=") && signIn(linkedToken()));
attempt(() => signIn(linkedToken() ?? sessionStorage.token))();
