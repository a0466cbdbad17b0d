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

function statementCard(statement) {
  const source = element(
    "button",
    { className: "link", onclick: attempt(() => showOne(statement.memory_id)) },
    "See the memory",
  );
  const state = !statement.current ? "replaced since" : statement.standing && "always applied";
  return element(
    "li",
    { className: statement.current ? "" : "past" },
    textOf(statement),
    factsOf(day(statement.at), state, source),
  );
}

function memoryCard(memory) {
  const path = `memories/${encodeURIComponent(memory.id)}`;
  const card = element("li", { tabIndex: -1 });
  const versions = element("ol", { className: "versions", hidden: true });
  const button = (name, action) => element("button", { onclick: attempt(action) }, name);
  const buttons = (...each) => element("div", { className: "row" }, ...each);

  // Shows the changed memory in its place, with the focus on the button in the same position.
  async function change(body, place, done) {
    const saved = await api("PATCH", path, body);
    const changed = memoryCard(saved);
    card.replaceWith(changed);
    changed.querySelectorAll("button")[place].focus();
    changedNow(saved.redacted.length ? `${done} Left out for privacy: ${saved.redacted.join(", ")}.` : done);
  }

  function correct() {
    const box = element("textarea", { value: memory.text, rows: 4, dir: "auto", ariaLabel: "The corrected text" });
    const cancel = () => {
      show();
      card.querySelector("button").focus();
    };
    box.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && cancel());
    const save = button("Save", () => change({ text: box.value }, 0, "Corrected."));
    card.replaceChildren(box, buttons(save, button("Cancel", cancel)));
    box.focus();
  }

  async function forget() {
    await api("DELETE", path);
    (card.nextElementSibling ?? card.previousElementSibling ?? byId("kept-title")).focus();
    card.remove();
    forgotOne();
    changedNow("Forgotten. It is no longer used.");
  }

  async function toggleHistory() {
    if (versions.hidden) {
      const all = (await api("GET", `${path}/history`)).versions.reverse();
      const state = (version) => ({ superseded: "replaced" })[version.state] ?? version.state;
      const line = (version) => element("li", {}, textOf(version), factsOf(day(version.at), state(version)));
      versions.replaceChildren(...all.map(line));
    }
    versions.hidden = !versions.hidden;
    history.ariaExpanded = String(!versions.hidden);
  }

  const history = Object.assign(button("History", toggleHistory), { ariaExpanded: "false" });

  function show() {
    const pin = () => change({ pinned: !memory.pinned }, 1, memory.pinned ? "Unpinned." : "Pinned: it is always recalled.");
    const changes = [button("Correct", correct), button(memory.pinned ? "Unpin" : "Pin", pin), button("Forget", forget)];
    card.className = memory.state === "current" ? "" : "past";
    card.replaceChildren(
      textOf(memory),
      factsOf(
        day(memory.at),
        memory.speaker && `said by ${memory.speaker}`,
        origin(memory),
        memory.pinned && "pinned",
        memory.expires_at && `kept until ${day(memory.expires_at)}`,
        memory.state !== "current" && memory.state,
      ),
      buttons(...(me.read_only || memory.state !== "current" ? [] : changes), history),
      versions,
    );
  }

  show();
  return card;
}
