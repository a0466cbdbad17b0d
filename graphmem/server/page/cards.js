// The card of one memory or statement, and what a person can do there.
// Stored text enters the page only as text nodes, never as markup.
"use strict";

const SHORT_TEXT = /^.{400}(?=.{100})/su;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const button = (name, action, properties) => element("button", { onclick: attempt(action), ...properties }, name);
const row = (...children) => element("div", { className: "row" }, ...children);
const pathOf = (id) => `memories/${encodeURIComponent(id)}`;
const counted = (number, one, many) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
const day = (time) => new Date(`${time.slice(0, 10)}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
const authorOf = ({ author }) => author && `saved by ${author === me.user ? "you" : author}`;
const partsOf = (memory) => statements.filter((each) => each.memory_id === memory.id && each.id !== memory.id);

// The assistant's reply is fainter than the person's own words.
function textOf(text) {
  const [said, ...replies] = text.split(/(?=\nAssistant: )/);
  const reply = replies.length && element("span", { className: "reply" }, replies.join(""));
  return element("p", { className: "text", dir: "auto" }, said, reply);
}

// A long text shows its start, or the part that a search matched.
function foldedText({ text, excerpt }) {
  const start = (excerpt ?? text).match(SHORT_TEXT)?.[0] ?? excerpt;
  if (!SHORT_TEXT.test(text) || start === text) return [textOf(text)];
  const short = textOf(`${text.startsWith(start) ? "" : "…"}${start}${text.endsWith(start) ? "" : "…"}`);
  const unfold = () => {
    const whole = Object.assign(textOf(text), { tabIndex: -1 });
    short.parentNode.replaceChildren(whole);
    whole.focus({ preventScroll: true });
  };
  return [short, button("Read all", unfold, { className: "link" })];
}

function captionOf(...notes) {
  const shown = notes.filter(Boolean).map((note) => element("bdi", {}, note));
  return element("span", { className: "quiet" }, ...shown.flatMap((note, place) => [place && " · ", note]));
}

// Makes a list show these items. A card that stays keeps its focus, and one with a draft in it always stays.
function showCards(list, items, Kind) {
  const old = new Map([...list.children].map(({ card }) => [card.item.id, card]));
  const cards = items.map((item) => (old.get(item.id) ?? new Kind()).show(item));
  const wanted = new Set(cards);
  for (const card of old.values()) if (!wanted.has(card) && !card.node.querySelector("textarea")) card.node.remove();
  let next = list.firstChild;
  for (const { node } of cards) {
    while (next && !wanted.has(next.card)) next = next.nextSibling;
    if (node === next) next = next.nextSibling;
    else list.insertBefore(node, next);
  }
}

// The item as it now stands. It throws if the words are no longer those that the person saw.
async function stillAsSeen(seen) {
  const now = await api("GET", pathOf(seen.id));
  // A pin makes a new version too. A line of the profile may begin with the question that it answers.
  const isSameText = now.text === seen.text || (seen.memory_id && seen.text.endsWith(`) ${now.text}`));
  if (now.version === seen.version || isSameText) return now;
  throw new ChangedElsewhere(now);
}

// `send` gets the version for `if_version`, so that the server refuses if another change lands first.
async function ifUnchanged(seen, send) {
  const { version } = await stillAsSeen(seen);
  return send(version).catch(async (error) => {
    if (error.status === 409) await stillAsSeen(seen);
    throw error;
  });
}

function rewrite(seen, fields) {
  return ifUnchanged(seen, (version) => api("PATCH", pathOf(seen.id), { ...fields, if_version: version }));
}

class Card {
  words = element("div", {});
  caption = element("span", {});
  about = element("p", { className: "about" }, this.caption);
  correcting = button("Correct", () => this.edit());
  pinning = button("Pin", () => this.pin());
  changes = [this.correcting, this.pinning, button("Forget", () => this.forget())];
  buttons = row(...(me.read_only ? [] : this.changes));
  node = element("li", { className: "card", tabIndex: -1, card: this }, this.words, this.about, this.buttons);

  show(item) {
    if (item.text !== this.item?.text) this.words.replaceChildren(...foldedText(item));
    this.item = item;
    this.caption.replaceChildren(captionOf(day(item.at), ...this.notes(), item.pinned && "pinned"));
    this.pinning.textContent = item.pinned ? "Unpin" : "Pin";
    return this;
  }

  async edit() {
    let seen = this.item;
    const { text, at } = seen.memory_id ? await api("GET", pathOf(seen.id)) : seen;
    const box = element("textarea", { value: text, rows: 4, dir: "auto", ariaLabel: "The corrected text" });
    const newer = element("div", { className: "newer", hidden: true });
    let before = { text, at };

    const save = async () => {
      if (!box.value.trim()) throw new Error("The text is empty. To remove it, cancel and press Forget.");
      const saved = await rewrite(seen, { text: box.value }).catch((error) => {
        if (error instanceof ChangedElsewhere) {
          seen = before = error.now;
          const advice = captionOf("Save again to replace this with yours, or cancel to keep it.");
          newer.replaceChildren(element("b", {}, "Changed elsewhere. It now says:"), textOf(seen.text), advice);
          newer.hidden = false;
          box.focus();
        }
        throw error;
      });
      this.closeEditor();
      if (saved.outcome === "unchanged") return notice("Nothing was changed.");
      const left = saved.redacted.length ? ` Left out for privacy: ${saved.redacted.join(", ")}.` : "";
      changed(saved, `Corrected.${left}`, async () => {
        // A whole memory that is given an earlier date becomes an earlier version.
        const date = saved.id.startsWith("s_") ? { at: before.at } : {};
        changed(await rewrite(saved, { text: before.text, ...date }), "The earlier text is back.");
      });
    };

    const cancel = () => {
      this.closeEditor();
      draw();
    };
    this.editor = element("div", {}, newer, box, row(button("Save", save), button("Cancel", cancel)));
    this.editor.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      if (!event.isComposing) cancel();
    };
    this.node.prepend(this.editor);
    this.words.hidden = this.about.hidden = this.buttons.hidden = true;
    box.focus();
  }

  closeEditor() {
    const hadFocus = this.editor?.contains(document.activeElement);
    this.editor?.remove();
    this.editor = null;
    this.words.hidden = this.about.hidden = this.buttons.hidden = false;
    if (hadFocus) this.correcting.focus();
  }

  async pin() {
    const pinned = !this.item.pinned;
    const saved = await api("PATCH", pathOf(this.item.id), { pinned });
    if (saved.pinned !== pinned) throw new Error("Its whole memory is pinned. Press “See the memory” to unpin that.");
    changed({ id: saved.id, pinned }, pinned ? "Pinned: it is always recalled." : "Unpinned.");
  }

  async forget() {
    const { item } = this;
    const lines = partsOf(item).length;
    await ifUnchanged(item, (version) => api("DELETE", `${pathOf(item.id)}?if_version=${version}`));
    const also = lines ? ` So ${lines === 1 ? "is" : "are"} ${counted(lines, "line", "lines")} of your profile.` : "";
    changed({ id: item.id, state: "forgotten" }, `Forgotten.${also}`, () => restore(item.id));
  }
}

async function restore(id) {
  changed(await api("POST", `${pathOf(id)}/restore`), "Restored.");
}

// A statement among those of its memory.
class PartCard extends Card {
  notes() {
    this.node.classList.toggle("past", !this.item.current);
    return [this.item.current ? this.item.standing && "always applied" : "replaced since"];
  }
}

class ProfileCard extends PartCard {
  constructor() {
    super();
    this.about.append(" ", button("See the memory", () => showOne(this.item.memory_id), { className: "link" }));
  }
}

class MemoryCard extends Card {
  whole = element("span", { className: "quiet" }, "All of it:");
  history = button("History", () => this.showHistory(this.versions.hidden), { ariaExpanded: "false" });
  versions = element("ol", { className: "inner versions", hidden: true });
  summary = element("summary", {});
  parts = element("ul", { className: "inner" });
  details = element("details", { open: Boolean(listing.found) }, this.summary, this.parts);

  constructor() {
    super();
    if (!me.read_only) this.buttons.prepend(this.whole);
    this.buttons.append(this.history);
    this.node.append(this.versions, this.details);
  }

  notes() {
    const { speaker, source, thread, expires_at } = this.item;
    const origin = source ? `from ${source}` : thread ? "from a conversation" : "a note";
    return [speaker && `said by ${speaker}`, origin, authorOf(this.item), expires_at && `kept until ${day(expires_at)}`];
  }

  show(memory) {
    const [parts, isOutdated] = [partsOf(memory), memory.text !== this.item?.text && !this.versions.hidden];
    showCards(this.parts, parts, PartCard);
    this.summary.textContent = `${counted(parts.length, "line", "lines")} of your profile`;
    this.whole.hidden = this.details.hidden = !this.parts.children.length;
    super.show(memory);
    if (isOutdated) attempt(() => this.showHistory(true))();
    return this;
  }

  async showHistory(isOpen) {
    const all = isOpen ? (await api("GET", `${pathOf(this.item.id)}/history`)).versions.reverse() : [];
    const state = (version) => ({ superseded: "replaced" })[version.state] ?? version.state;
    const line = (each) => element("li", {}, textOf(each.text), captionOf(day(each.at), state(each), authorOf(each)));
    this.versions.replaceChildren(...all.map(line));
    this.versions.hidden = !isOpen;
    this.history.ariaExpanded = String(isOpen);
  }
}

class ForgottenCard extends Card {
  constructor() {
    super();
    this.buttons.replaceChildren(...(me.read_only ? [] : [button("Restore", () => restore(this.item.id))]));
  }

  notes() {
    return ["forgotten", authorOf(this.item)];
  }
}
