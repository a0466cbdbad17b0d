// The side panel. Stored text enters the document only as text nodes, never as markup.
"use strict";

const PAGE_SIZE = 25;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function dot(colour) {
  const made = element("span", { className: "dot" });
  made.style.background = colour;
  return made;
}

function chip(name, colour, count, onclick) {
  const number = count && element("span", { className: "count" }, count.toLocaleString("en"));
  return element(
    "button",
    { className: "chip", title: name, onclick },
    colour && dot(colour),
    element("bdi", {}, name),
    number,
  );
}

// A list that grows by a page on request, since one entity can have thousands of memories.
function paged(className, items, render) {
  const list = element("div", { className });
  const more = element("button", { className: "chip", onclick: addPage });
  let shown = 0;
  function addPage() {
    more.remove();
    list.append(...items.slice(shown, (shown += PAGE_SIZE)).map(render));
    more.textContent = `${(items.length - shown).toLocaleString("en")} more…`;
    if (shown < items.length) list.append(more);
  }
  addPage();
  return list;
}

// `view` is main.js's: it gives the colours, and acts on what the reader chooses.
class Panel {
  constructor(view) {
    this.view = view;
  }

  showOverview(entities) {
    this.show(
      element("h2", {}, "Main entities"),
      element(
        "p",
        { className: "quiet" },
        "Click an entity for the memories behind it. Double-click it for its neighbours.",
      ),
      ...this.entityList("In the picture", entities),
      ...this.memoryList("Latest memories", this.view.graph.parts),
    );
  }

  showHits(hits, chosen) {
    this.show(
      element("h3", {}, "Question"),
      element("h2", { dir: "auto" }, DATA.query),
      element("h3", {}, counted(hits.length, "hit", "hits")),
      !hits.length && element("p", { className: "quiet" }, "Nothing relevant is stored in these scopes."),
      ...hits.map((hit) => this.hitCard(hit, hit === chosen)),
    );
    document.querySelector(".chosen .rank")?.focus();
  }

  showEntity(entity) {
    const memories = counted(countMemories(entity.parts), "memory", "memories");
    this.show(
      element(
        "div",
        { className: "actions" },
        element("button", { onclick: () => this.view.rest() }, "← Back"),
        element("button", { onclick: () => this.view.centreOn(entity) }, "Show neighbours"),
      ),
      element("h2", { dir: "auto" }, entity.name),
      element("p", { className: "quiet" }, `${entity.type} · ${memories}`),
      ...this.memoryList("Memories", entity.parts),
      ...this.entityList("Linked to", neighbours(this.view.graph, entity)),
    );
  }

  showFound({ entities, parts }) {
    this.show(
      !entities.length &&
        !parts.length &&
        element("p", { className: "quiet" }, "No entity or memory has these words."),
      ...this.entityList(counted(entities.length, "entity", "entities"), entities),
      ...this.memoryList(counted(countMemories(parts), "memory", "memories"), parts),
    );
  }

  show(...children) {
    const panel = document.getElementById("panel");
    panel.replaceChildren(...children.filter(Boolean));
    panel.parentElement.scrollTop = 0;
  }

  entityList(title, entities) {
    const render = (entity) =>
      chip(entity.name, this.view.sharesOf(entity)[0][0], countMemories(entity.parts), () =>
        this.view.pick(entity),
      );
    return entities.length ? [element("h3", {}, title), paged("chips", entities, render)] : [];
  }

  memoryList(title, parts) {
    const latest = [...parts].sort((a, b) => (a.date < b.date) - (a.date > b.date));
    return latest.length
      ? [element("h3", {}, title), paged("", latest, (part) => this.card(part))]
      : [];
  }

  card(part) {
    const facts = [
      DATA.scopes[part.scope],
      part.date,
      part.source,
      part.key && `key ${part.key}`,
      part.id,
    ];
    return element(
      "article",
      { className: "memory" },
      element("p", { className: "text", dir: "auto" }, part.text),
      element(
        "p",
        { className: "facts" },
        this.view.colourBy === "scope" && dot(paletteColour(part.scope)),
        ...facts.filter(Boolean).flatMap((fact, place) => [place && " · ", element("bdi", {}, fact)]),
      ),
    );
  }

  hitCard(hit, isChosen) {
    const card = this.card(hit.part);
    card.className += isChosen ? " hit chosen" : " hit";
    card.onclick = () => this.view.trace(isChosen ? null : hit);
    card.prepend(
      element("button", { className: "rank", title: "Show only this hit's path" }, String(hit.rank)),
    );
    card.append(element("p", { className: "via" }, hit.via.join("; ")));
    return card;
  }
}
