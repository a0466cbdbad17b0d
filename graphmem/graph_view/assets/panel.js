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

function focusOn(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  if (target.matches(":focus-visible")) target.scrollIntoView({ block: target.id === "panel" ? "start" : "nearest" });
}

// A list that grows by a page on request, since one entity can have thousands of memories.
function paged(className, items, render, first = PAGE_SIZE) {
  const list = element("div", { className });
  const more = element("button", { className: "chip", onclick: addPage });
  let shown = 0;
  function addPage() {
    more.remove();
    const added = items.slice(shown, (shown += shown ? PAGE_SIZE : first)).map(render);
    list.append(...added);
    if (shown > first) focusOn(added[0]);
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
        "Choose an entity for its relations and the memories behind them. Escape goes back.",
      ),
      ...this.entityList("In the picture", entities),
      ...this.memoryList("Latest memories", this.view.graph.parts),
    );
  }

  showHits(hits, chosen, from) {
    this.show(
      element("h3", {}, "Question"),
      element("h2", { dir: "auto" }, DATA.query),
      element("h3", {}, counted(hits.length, "hit", "hits")),
      !hits.length && element("p", { className: "quiet" }, "Nothing relevant is stored in these scopes."),
      ...hits.map((hit) => this.hitCard(hit, hit === chosen)),
    );
    if (from) focusOn(document.querySelectorAll("#panel .rank")[hits.indexOf(from)]);
  }

  showEntity(entity) {
    const memories = counted(countMemories(entity.parts), "memory", "memories");
    this.show(
      element(
        "div",
        { className: "actions" },
        element("button", { onclick: () => this.view.back() }, "← Back"),
        element("button", { onclick: () => this.view.centreOn(entity) }, "Show neighbours"),
      ),
      element("h2", { dir: "auto" }, entity.name),
      element("p", { className: "quiet" }, `${entity.type} · ${memories}`),
      entity.also?.length &&
        element(
          "p",
          { className: "quiet" },
          "Also called ",
          element("bdi", {}, entity.also.join(", ")),
          entity.type === "person" ? ". If that is someone else, “graphmem separate” undoes it." : ".",
        ),
      ...this.relationList(entity),
      ...this.memoryList("Memories", entity.parts),
      ...this.entityList("Linked to", neighbours(this.view.graph, entity)),
    );
  }

  relationList(entity) {
    const facts = [...entity.links.values()].flatMap(factsOf).sort(byStanding);
    const end = (id) =>
      id === entity.id ? element("bdi", {}, entity.name) : this.entityChip(this.view.graph.entities.get(id), 0);
    const render = (fact) =>
      element(
        "p",
        { className: `relation ${ageOf(fact)}` },
        end(fact.source),
        element("bdi", {}, fact.label.replaceAll("_", " ")),
        end(fact.target),
        element("span", { className: "quiet" }, fact.implied ? "ontology" : fact.part.date),
        fact.replaced && element("span", { className: "quiet" }, `· replaced ${fact.replaced}`),
      );
    return facts.length ? [element("h3", {}, "Relations, the latest first"), paged("", facts, render, 8)] : [];
  }

  showFound(found) {
    const { entities, parts } = found;
    this.show(
      !entities.length &&
        !parts.length &&
        element("p", { className: "quiet" }, "No entity or memory has these words."),
      ...this.entityList(counted(entities.length, "entity", "entities"), entities),
      ...this.memoryList(counted(countMemories(parts), "memory", "memories"), parts, found),
    );
  }

  show(...children) {
    const panel = document.getElementById("panel");
    const hadFocus = panel.contains(document.activeElement);
    panel.replaceChildren(...children.filter(Boolean));
    if (hadFocus) focusOn(panel);
    panel.parentElement.scrollTop = 0;
  }

  entityList(title, entities) {
    const render = (entity) => this.entityChip(entity, countMemories(entity.parts));
    return entities.length ? [element("h3", {}, title), paged("chips", entities, render)] : [];
  }

  entityChip(entity, count) {
    const made = chip(entity.name, this.view.sharesOf(entity)[0][0], count, () => this.view.open(entity));
    made.dataset.entity = entity.id;
    return made;
  }

  memoryList(title, parts, found) {
    const latest = [...parts].sort(byTime);
    return latest.length
      ? [element("h3", {}, title), paged("", latest, (part) => this.card(part, found))]
      : [];
  }

  card(part, { patterns, whole } = {}) {
    const isLabelled = part.speaker && fold(part.text).startsWith(`${fold(part.speaker)}:`);
    const named = (name, before) =>
      name && element("bdi", {}, before, ...marked(name, isCalled(name, whole) ? patterns : []));
    const facts = [named(DATA.scopes[part.scope]), part.date, named(part.source), named(part.key, "key "), named(part.id)];
    return element(
      "article",
      { className: "memory" },
      part.speaker &&
        !isLabelled &&
        element("p", { className: "speaker", dir: "auto" }, ...marked(part.speaker, patterns)),
      element("p", { className: "text", dir: "auto" }, ...marked(part.text, patterns)),
      element(
        "p",
        { className: "facts" },
        this.view.colourBy === "scope" && dot(paletteColour(part.scope)),
        ...facts
          .filter(Boolean)
          .flatMap((fact, place) => [place && " · ", fact]),
      ),
    );
  }

  hitCard(hit, isChosen) {
    const card = this.card(hit.part);
    card.className += isChosen ? " hit chosen" : " hit";
    card.onclick = () => this.view.trace(isChosen ? null : hit, hit);
    const properties = { className: "rank", title: "Show only this hit's path", ariaPressed: isChosen };
    card.prepend(element("button", properties, String(hit.rank)));
    card.append(element("p", { className: "via" }, hit.via.join("; ")));
    return card;
  }
}
