// What the reader has chosen, and the controls that change it.
"use strict";

const FIRST_SIZE = 40;
const FIRST_SIZE_NARROW = 14;
const FEW_LINKS = 6;
const FIRST_SIZE_AROUND = 24;
const SMALLEST = 10;
const LARGEST = 300;
const STEP = 1.6;

const TYPE_COUNTS = tally(DATA.entities.map((entity) => entity.type));
const TYPE_COLOURS = new Map(
  [...TYPE_COUNTS.keys()]
    .filter((type) => type !== "phrase")
    .map((type, place) => [type, paletteColour(place)]),
).set("phrase", GREY);

const byId = (id) => document.getElementById(id);

class View {
  panel = new Panel(this);
  colourBy = DATA.scopes.length > 1 ? "scope" : "type";

  // `state` is what Back returns to. Its `shape` is "whole", "around" its centre, or that one's "star".
  startOver() {
    this.hidden = { scope: new Set(), type: new Set() };
    this.state = this.firstState();
    this.earlier = [];
    byId("search").value = "";
    this.filter();
  }

  firstState() {
    const size = DATA.hits.length ? 0 : isNarrow() ? FIRST_SIZE_NARROW : FIRST_SIZE;
    return { shape: "whole", centre: null, size, picked: null };
  }

  filter() {
    this.graph = buildGraph(this.hidden.scope, this.hidden.type);
    this.redraw();
    this.show();
  }

  resize(factor) {
    // The size is an allowance, of which a small graph leaves much unused.
    const used = Math.min(Math.max(this.state.size, this.drawn.size), this.drawn.size * (1 + 2 * ARROW_ROOM));
    const size = Math.min(LARGEST, Math.max(SMALLEST, Math.round(used * factor)));
    this.state = { ...this.state, size };
    this.redraw();
    this.show();
  }

  go(changes, { replacing = false } = {}) {
    const before = this.state;
    if (!replacing) this.earlier.push(before);
    this.state = { ...before, ...changes };
    this.update(before);
  }

  back() {
    const before = this.state;
    if (!this.earlier.length) return;
    this.state = this.earlier.pop();
    const hadFocus = document.activeElement.matches("#panel, #panel *, #back");
    this.update(before);
    if (hadFocus) focusOn(document.querySelector(`#panel [data-entity="${before.picked}"]`) ?? byId("panel"));
  }

  update(before) {
    if (["shape", "centre", "size"].some((name) => before[name] !== this.state[name])) this.redraw();
    this.show();
  }

  redraw() {
    const centre = this.graph.entities.get(this.state.centre);
    const { showing, hasMore } = centre && this.state.shape === "star" ? this.star(centre) : this.web(centre);
    this.recolour();
    byId("showing").textContent = showing;
    byId("more").disabled = !hasMore || this.state.size >= LARGEST;
    byId("fewer").disabled = this.drawn.size <= SMALLEST || this.state.size <= SMALLEST;
    byId("empty").hidden = cy.nodes().nonempty();
    byId("empty").textContent = DATA.parts.length ? "No entities to draw." : "No built memories here yet.";
    for (const line of byId("key").children) {
      line.hidden = cy.edges(line.className === "stated" ? ".stated, .outward" : `.${line.className}`).empty();
    }
  }

  star(centre) {
    const all = neighbours(this.graph, centre);
    const isStated = (other) => centre.links.get(other.id).facts.size > 0;
    const others = all.sort((a, b) => isStated(b) - isStated(a)).slice(0, this.state.size - 1);
    this.drawn = new Set([centre, ...others]);
    drawStar(centre, others);
    const count = counted(all.length, "link", "links");
    const some = others.length < all.length ? `${others.length} of the` : "all";
    const showing = `Showing ${some} ${count} of ${shorten(centre.name, LONGEST_LABEL)}`;
    return { showing, hasMore: others.length < all.length };
  }

  web(centre) {
    const { graph } = this;
    const { size } = this.state;
    const hits = centre ? [] : graph.hits;
    const seeds = centre ? [centre] : hits.flatMap((hit) => entitiesOfHit(graph, hit));
    this.drawn = seeds.length ? partAround(graph, seeds, size) : importantPart(graph, size);
    // What was replaced is not shown without what replaced it.
    for (const entity of this.drawn) successors(graph, entity).forEach((later) => this.drawn.add(later));
    const { links, total } = linksAmong(this.drawn, centre?.id, hits);
    // The first picture of a search has enough lines without those for mere mentions.
    const shown = draw(graph, this.drawn, size ? links : links.filter((link) => link.facts.size), hits);
    const entities = `${this.drawn.size} of ${counted(graph.entities.size, "entity", "entities")}`;
    const around = seeds.length ? ` around ${centre ? shorten(centre.name, LONGEST_LABEL) : "the hits"}` : "";
    const thinned = size && shown < total ? `, with ${shown} of their ${total} links` : "";
    const hasMore = seeds.length
      ? [...this.drawn].some((entity) => neighbours(graph, entity).some((other) => !this.drawn.has(other)))
      : this.drawn.size < graph.entities.size;
    return { showing: `Showing ${entities}${around}${thinned}`, hasMore };
  }

  sharesOf(entity) {
    if (this.colourBy === "type") return [[TYPE_COLOURS.get(entity.type), 1]];
    return [...entity.scopes].map(([scope, count]) => [paletteColour(scope), count]);
  }

  recolour() {
    paint(this.graph, (entity) => this.sharesOf(entity));
    const inScope = (scope) => countMemories(DATA.parts.filter((part) => part.scope === scope));
    const scopes = DATA.scopes.map((name, scope) =>
      this.toggle("scope", scope, name, paletteColour(scope), inScope(scope)),
    );
    const types = [...TYPE_COUNTS].map(([type, count]) =>
      this.toggle("type", type, type, TYPE_COLOURS.get(type), count),
    );
    byId("scopes").replaceChildren(...scopes);
    byId("types").replaceChildren(...types);
  }

  // A chip that is both a line of the legend and a filter.
  toggle(facet, value, name, colour, count) {
    const hidden = this.hidden[facet];
    const made = chip(name, this.colourBy === facet && colour, count, () => {
      const [row, place] = [made.parentElement, [...made.parentElement.children].indexOf(made)];
      if (!hidden.delete(value)) hidden.add(value);
      this.filter();
      row.children[place].focus();
    });
    made.setAttribute("aria-pressed", !hidden.has(value));
    return made;
  }

  // The panel has the picked entity, else what the search box finds, else the hits, else an overview.
  show() {
    const entity = this.graph.entities.get(this.state.picked);
    const text = byId("search").value.trim();
    document.body.classList.toggle("finding", Boolean(text) && !entity);
    byId("back").disabled = !this.earlier.length;
    light();
    if (entity) {
      const node = cy.$id(`e${entity.id}`);
      light(entity.id === this.state.centre ? cy.collection() : node.closedNeighborhood(), node);
      this.panel.showEntity(entity);
    } else if (text) {
      const found = findText(this.graph, text);
      const ids = new Set(found.entities.map((each) => each.id));
      light(cy.nodes().filter((node) => ids.has(node.data("entity"))));
      this.panel.showFound(found);
    } else if (DATA.query) {
      this.panel.showHits(this.graph.hits);
    } else {
      this.panel.showOverview([...this.drawn].sort(byImportance));
    }
  }

  unpick() {
    this.go({ picked: null }, { replacing: true });
  }

  pick(entity) {
    if (entity.id !== this.state.picked) this.go({ picked: entity.id });
  }

  // Where the picture is too busy for the picked entity's links, or lacks some, they get one of their own.
  spell(entity) {
    const node = cy.$id(`e${entity.id}`);
    const hasAll = node.nonempty() && node.neighborhood(".entity").length === entity.links.size;
    const isRoomy = entity.links.size <= FEW_LINKS && this.drawn.size <= (isNarrow() ? SMALLEST : FIRST_SIZE_AROUND);
    if ((hasAll && isRoomy && this.state.shape !== "star") || entity.id !== this.state.picked) return;
    this.go({ shape: "star", centre: entity.id, size: starSize() + 1 }, { replacing: true });
  }

  open(entity) {
    this.pick(entity);
    this.spell(entity);
    if (isNarrow() && !document.activeElement.matches(":focus-visible")) byId("stage").scrollIntoView();
  }

  centreOn(entity, options) {
    const size = isNarrow() ? SMALLEST : FIRST_SIZE_AROUND;
    this.go({ shape: "around", centre: entity.id, size, picked: entity.id }, options);
  }

  trace(hit, from) {
    if (this.state.shape !== "whole") this.go(this.firstState());
    light(hit ? cy.$(`.of-${hit.rank}`) : undefined);
    this.panel.showHits(this.graph.hits, hit, from);
  }

  escape() {
    if (this.state.picked !== null || !byId("search").value) return this.back();
    byId("search").value = "";
    this.show();
  }
}

// With the picture in focus, the arrow keys move it, and + and - zoom.
function steer(event) {
  const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [0, 0];
  const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
  if (!(x || y || factor) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  cy.panBy({ x: 60 * x, y: 60 * y });
  cy.zoom({ level: cy.zoom() * (factor ?? 1), renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
}

function start() {
  const view = new View();
  const entityOf = (event) => view.graph.entities.get(event.target.data("entity"));

  byId("totals").textContent = [
    counted(countMemories(DATA.parts), "memory", "memories"),
    counted(DATA.entities.length, "entity", "entities"),
    counted(DATA.scopes.length, "scope", "scopes"),
  ].join(" · ");
  byId("notes").append(...DATA.notes.map((note) => element("p", {}, note)));
  byId("search").oninput = () => view.unpick();
  byId("back").onclick = () => view.back();
  document.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    view.escape();
  };
  for (const [id, factor] of Object.entries({ fewer: 1 / STEP, more: STEP })) {
    byId(id).onclick = () => {
      view.resize(factor);
      if (byId(id).disabled) focusOn(byId("fit"));
    };
  }
  byId("skip").onclick = () => focusOn(byId("panel"));
  byId("search").onkeydown = (event) => {
    const first = document.querySelector("#panel .chip, #panel .memory");
    if (event.key !== "Enter" || event.isComposing || !first) return;
    event.preventDefault();
    focusOn(first);
  };
  byId("graph").onkeydown = steer;
  byId("fit").onclick = fit;
  byId("home").onclick = () => view.startOver();
  for (const radio of document.getElementsByName("colour")) {
    radio.checked = radio.value === view.colourBy;
    radio.onchange = () => {
      view.colourBy = radio.value;
      view.recolour();
      view.show();
    };
  }

  cy.on("tap", (event) => event.target === cy && view.unpick());
  cy.on("tap", ".entity", (event) => view.pick(entityOf(event)));
  // Only once it is sure that no second click follows may the picture move.
  cy.on("onetap", ".entity", (event) => view.spell(entityOf(event)));
  cy.on("dbltap", ".entity", (event) => view.centreOn(entityOf(event), { replacing: true }));
  cy.on("tap", ".hit", (event) =>
    view.trace(view.graph.hits.find((hit) => hit.rank === event.target.data("rank"))),
  );
  cy.on("mouseover mouseout", "node", (event) => {
    byId("graph").style.cursor = event.type === "mouseover" ? "pointer" : "";
  });
  // In a notebook the wheel goes on scrolling the notebook. Ctrl with the wheel, or a pinch, zooms.
  if (window.parent !== window) {
    byId("stage").addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
    byId("hint").hidden = false;
  }
  matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;
  // A notebook may show the page only after it has loaded, or change its width.
  new ResizeObserver(fit).observe(byId("stage"));

  applyTheme();
  view.startOver();
}

start();
