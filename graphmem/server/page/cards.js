// One memory or statement as it is shown. Stored text enters the page only as text nodes, never as markup.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function day(time) {
  return new Date(`${time.slice(0, 10)}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
}

function textOf(item) {
  return element("p", { className: "text", dir: "auto" }, item.text);
}

function factsOf(...facts) {
  const shown = facts.filter(Boolean).map((fact) => (typeof fact === "string" ? element("bdi", {}, fact) : fact));
  return element("p", { className: "facts" }, ...shown.flatMap((fact, place) => [place && " · ", fact]));
}

function origin(memory) {
  if (memory.source) return `from ${memory.source}`;
  return memory.thread ? "from a conversation" : "saved as a note";
}

const button = (name, action) => element("button", { onclick: attempt(action) }, name);
const buttons = (...each) => element("div", { className: "row" }, ...each);
const pathOf = (item) => `memories/${encodeURIComponent(item.id)}`;

// Correct, Pin and Forget, for a memory or a statement. `changed` redraws, and gives the item's new card.
function changeButtons(card, item, { changed, forgotten }) {
  async function change(body, place, done) {
    const saved = await api("PATCH", pathOf(item), body);
    (await changed(saved))?.querySelectorAll(".row button")[place].focus();
    changedNow(saved.redacted.length ? `${done} Left out for privacy: ${saved.redacted.join(", ")}.` : done);
  }

  async function correct() {
    // A statement may be shown with the question that it answers, which is not the person's to correct.
    const { text } = item.memory_id ? await api("GET", pathOf(item)) : item;
    const shown = [...card.children];
    const box = element("textarea", { value: text, rows: 4, dir: "auto", ariaLabel: "The corrected text" });
    const cancel = () => {
      card.replaceChildren(...shown);
      card.querySelector(".row button").focus();
    };
    box.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && cancel());
    const save = button("Save", () => change({ text: box.value }, 0, "Corrected."));
    card.replaceChildren(box, buttons(save, button("Cancel", cancel)));
    box.focus();
  }

  async function forget() {
    await api("DELETE", pathOf(item));
    await forgotten();
    changedNow("Forgotten. It is no longer used.");
  }

  const pin = () => change({ pinned: !item.pinned }, 1, item.pinned ? "Unpinned." : "Pinned: it is always recalled.");
  return me.read_only ? [] : [button("Correct", correct), button(item.pinned ? "Unpin" : "Pin", pin), button("Forget", forget)];
}

function statementCard(statement) {
  const card = element("li", { id: `statement-${statement.id}`, className: statement.current ? "" : "past" });
  const source = Object.assign(button("See the memory", () => showOne(statement.memory_id)), { className: "link" });
  const state = !statement.current ? "replaced since" : statement.standing && "always applied";
  const redraw = () => Promise.all([showProfile(), showMemories()]);
  const changes = changeButtons(card, statement, {
    changed: () => redraw().then(() => byId(card.id)),
    forgotten: () => redraw().then(() => byId("about-title").focus()),
  });
  card.append(textOf(statement), factsOf(day(statement.at), state, statement.pinned && "pinned", source), buttons(...changes));
  return card;
}

function memoryCard(memory) {
  const card = element("li", { tabIndex: -1, className: memory.state === "current" ? "" : "past" });
  const versions = element("ol", { className: "versions", hidden: true });
  const changes = changeButtons(card, memory, {
    changed(saved) {
      const next = memoryCard(saved);
      card.replaceWith(next);
      attempt(showProfile)();
      return next;
    },
    forgotten() {
      (card.nextElementSibling ?? card.previousElementSibling ?? byId("kept-title")).focus();
      card.remove();
      forgotOne();
      attempt(showProfile)();
    },
  });

  async function toggleHistory() {
    if (versions.hidden) {
      const all = (await api("GET", `${pathOf(memory)}/history`)).versions.reverse();
      const state = (version) => ({ superseded: "replaced" })[version.state] ?? version.state;
      const line = (version) => element("li", {}, textOf(version), factsOf(day(version.at), state(version)));
      versions.replaceChildren(...all.map(line));
    }
    versions.hidden = !versions.hidden;
    history.ariaExpanded = String(!versions.hidden);
  }

  const history = Object.assign(button("History", toggleHistory), { ariaExpanded: "false" });
  card.append(
    textOf(memory),
    factsOf(
      day(memory.at),
      memory.speaker && `said by ${memory.speaker}`,
      origin(memory),
      memory.pinned && "pinned",
      memory.expires_at && `kept until ${day(memory.expires_at)}`,
      memory.state !== "current" && memory.state,
    ),
    buttons(...(memory.state === "current" ? changes : []), history),
    versions,
  );
  return card;
}
