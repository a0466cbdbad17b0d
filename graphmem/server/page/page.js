// Signing in, and the page's four sections.
"use strict";

const PAGE_SIZE = 20;
const byId = (id) => document.getElementById(id);
let me = null;
// What the list shows. A reply to an earlier request is dropped.
let listing = { offset: 0, total: 0 };

class SignedOut extends Error {}

async function send(method, path, body) {
  const headers = { Authorization: `Bearer ${encodeURI(sessionStorage.token)}`, "Content-Type": "application/json" };
  const reply = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The service cannot be reached. Try again.");
  });
  if (reply.status === 401) throw new SignedOut("That token is not valid, or no longer is.");
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered with error ${reply.status}.`);
}

async function api(method, path, body) {
  const reply = await send(method, path, body);
  return reply.status === 204 ? null : reply.json();
}

function notice(text, failed = false) {
  byId("notice").textContent = text;
  byId("notice").className = failed ? "failed" : "";
}

// An event handler that says so when it fails.
function attempt(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await action();
    } catch (error) {
      if (error instanceof SignedOut) signOut();
      notice(error.message, true);
    }
  };
}

function signOut() {
  sessionStorage.removeItem("token");
  me = null;
  for (const id of ["profile", "memories"]) byId(id).replaceChildren();
  hideGraph();
  notice("");
  showSignedIn(false);
  byId("token").focus();
}

function showSignedIn(isIn) {
  byId("who").hidden = document.querySelector("main").hidden = !isIn;
  byId("sign-in").hidden = isIn;
}

async function signIn() {
  // A link may carry the token after "#token=", which a browser sends to no server.
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  const token = linked ?? sessionStorage.token;
  if (linked) window.history.replaceState(null, "", location.pathname);
  signOut(); // Clears what another token showed.
  if (!token) return;
  sessionStorage.token = token;
  me = await api("GET", "me");
  if (me.user === null) throw new SignedOut("That token is not a person's. Ask for one made with --user.");
  byId("user").textContent = byId("to-type").textContent = me.user;
  byId("erase").hidden = me.read_only;
  showSignedIn(true);
  await Promise.all([showMemories(), showProfile()]);
}

async function showProfile() {
  const asked = me;
  if (!byId("profile").children.length) byId("profile").append(element("li", { className: "quiet" }, "Reading…"));
  const { statements, failed } = await api("GET", "profile");
  if (asked !== me) return;
  const remark = (text) => element("li", { className: "quiet" }, text);
  byId("profile").replaceChildren(...statements.map(statementCard));
  if (!statements.length) byId("profile").append(remark("Nothing lasting is known about you."));
  if (failed) byId("profile").append(remark(`${failed} of your memories could not be read for this.`));
}

function showCount() {
  const { total, query } = listing;
  const counted = `${total.toLocaleString()} ${total === 1 ? "memory" : "memories"}`;
  byId("count").textContent = query ? `${counted} found` : counted;
  byId("more").hidden = listing.offset >= total;
}

async function showMemories() {
  const query = byId("query").value.trim();
  const mine = (listing = { query, offset: 0, total: 0 });
  byId("forgotten").disabled = Boolean(query);
  byId("count").textContent = query ? "Searching…" : "";
  const cards = await nextCards(mine);
  if (mine !== listing || !me) return;
  byId("memories").replaceChildren(...cards);
  showCount();
}

async function nextCards(list) {
  let memories;
  if (list.query) {
    const { hits } = await api("POST", "search", { query: list.query, scope: "@me", limit: PAGE_SIZE });
    memories = hits.filter((hit) => hit.relevant);
    list.total = memories.length;
  } else {
    const state = byId("forgotten").checked ? "forgotten" : "current";
    ({ memories, total: list.total } = await api("GET", `memories?limit=${PAGE_SIZE}&offset=${list.offset}&state=${state}`));
  }
  list.offset += memories.length;
  return memories.map(memoryCard);
}

async function showMore() {
  const mine = listing;
  const cards = await nextCards(mine);
  if (mine !== listing) return;
  byId("memories").append(...cards);
  showCount();
  cards[0]?.focus();
}

async function showOne(id) {
  const card = memoryCard(await api("GET", `memories/${encodeURIComponent(id)}`));
  listing = { offset: 1, total: 1 };
  const all = element("button", { className: "link", onclick: attempt(showAll) }, "Show all memories");
  byId("count").replaceChildren(all);
  byId("more").hidden = true;
  byId("memories").replaceChildren(card);
  card.focus();
}

function showAll() {
  byId("query").value = "";
  byId("kept-title").focus();
  return showMemories();
}

function forgotOne() {
  listing.offset -= 1;
  listing.total -= 1;
  if (!byId("count").children.length) showCount();
}

// After a change, the graph may be out of date.
function changedNow(message) {
  notice(message);
  if (!byId("graph").hidden) attempt(drawGraph)();
}

async function drawGraph() {
  byId("graph").srcdoc = await (await send("GET", "graph")).text();
  byId("graph").hidden = false;
  Object.assign(byId("draw"), { textContent: "Hide the graph", ariaExpanded: "true" });
}

function hideGraph() {
  Object.assign(byId("graph"), { srcdoc: "", hidden: true });
  Object.assign(byId("draw"), { textContent: "Show the graph", ariaExpanded: "false" });
}

async function download() {
  const href = URL.createObjectURL(await (await send("GET", "export")).blob());
  element("a", { href, download: "memories.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function erase() {
  const confirm = byId("typed").value;
  byId("confirm").close();
  notice("Erasing…");
  await api("POST", "erase", { confirm });
  hideGraph();
  await Promise.all([showAll(), showProfile()]);
  notice("Everything has been erased.");
}

byId("sign-in").onsubmit = attempt(() => {
  sessionStorage.token = byId("token").value.trim();
  byId("token").value = "";
  return signIn();
});
byId("sign-out").onclick = signOut;
byId("find").onsubmit = byId("forgotten").onchange = attempt(showMemories);
byId("query").oninput = attempt(() => byId("query").value || showMemories());
byId("more").onclick = attempt(showMore);
byId("draw").onclick = attempt(() => (byId("graph").hidden ? drawGraph() : hideGraph()));
byId("download").onclick = attempt(download);
byId("erase").onclick = () => {
  byId("typed").value = "";
  byId("really").disabled = true;
  byId("confirm").showModal();
};
byId("typed").oninput = () => (byId("really").disabled = byId("typed").value !== me.user);
byId("cancel").onclick = () => byId("confirm").close();
byId("erasing").onsubmit = attempt(erase);
window.onhashchange = attempt(signIn);
attempt(signIn)();
