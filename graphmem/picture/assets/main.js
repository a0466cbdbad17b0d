// What the reader has chosen, and the controls that change it.
"use strict";

const FIRST_SIZE = 40;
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

  startOver() {
    this.hidden = { scope: new Set(), type: new Set() };
    this.centre = null;
    this.size = DATA.hits.length ? SMALLEST : FIRST_SIZE;
    byId("search").value = "";
    this.filter();
  }

  filter() {
    this.graph = buildGraph(this.hidden.scope, this.hidden.type);
    this.redraw();
    this.rest();
  }

  resize(factor) {
    this.size = Math.min(LARGEST, Math.max(SMALLEST, Math.round(this.drawn.size * factor)));
    this.redraw();
    this.rest();
  }

  redraw() {
    const { graph } = this;
    const centre = graph.entities.get(this.centre);
    const hits = centre ? [] : graph.hits;
    const seeds = centre ? [centre] : hits.flatMap((hit) => entitiesOfHit(graph, hit));
    this.drawn = seeds.length ? partAround(graph, seeds, this.size) : importantPart(graph, this.size);
    const { links, total } = linksAmong(this.drawn, this.centre);
    draw(this.drawn, links, hits);
    this.recolour();

    const entities = `${this.drawn.size} of ${counted(graph.entities.size, "entity", "entities")}`;
    const around = centre
      ? ` around ${shorten(centre.name, LONGEST_LABEL)}`
      : seeds.length
        ? " around the hits"
        : "";
    const thinned = links.length < total ? `, with ${links.length} of their ${total} links` : "";
    byId("showing").textContent = `Showing ${entities}${around}${thinned}`;
    byId("more").disabled =
      this.drawn.size < this.size || this.drawn.size >= Math.min(LARGEST, graph.entities.size);
    byId("fewer").disabled = this.drawn.size <= Math.max(SMALLEST, new Set(seeds).size);
    byId("empty").hidden = cy.nodes().nonempty();
    byId("empty").textContent = DATA.parts.length ? "No entities to draw." : "No built memories here yet.";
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

  // With no entity picked, the panel shows what the search box finds, else the hits, else an overview.
  rest() {
    const text = byId("search").value.trim();
    light();
    if (text) {
      const found = findText(this.graph, text);
      const ids = new Set(found.entities.map((entity) => entity.id));
      light(cy.nodes().filter((node) => ids.has(node.data("entity"))));
      this.panel.showFound(found);
    } else if (DATA.query) {
      this.panel.showHits(this.graph.hits);
    } else {
      this.panel.showOverview([...this.drawn].sort(byImportance));
    }
  }

  pick(entity) {
    if (!this.drawn.has(entity)) return this.centreOn(entity);
    const node = cy.$id(`e${entity.id}`);
    light(node.closedNeighborhood(), node);
    this.panel.showEntity(entity);
  }

  centreOn(entity) {
    this.centre = entity.id;
    this.size = FIRST_SIZE_AROUND;
    this.redraw();
    light(cy.collection(), cy.$id(`e${entity.id}`));
    this.panel.showEntity(entity);
  }

  trace(hit) {
    if (this.centre !== null) {
      this.centre = null;
      this.size = SMALLEST;
      this.redraw();
    }
    light(hit ? cy.$(`.of-${hit.rank}`) : undefined);
    this.panel.showHits(this.graph.hits, hit);
  }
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
  byId("search").oninput = () => view.rest();
  byId("fewer").onclick = () => view.resize(1 / STEP);
  byId("more").onclick = () => view.resize(STEP);
  byId("fit").onclick = fit;
  byId("home").onclick = () => view.startOver();
  for (const radio of document.getElementsByName("colour")) {
    radio.checked = radio.value === view.colourBy;
    radio.onchange = () => {
      view.colourBy = radio.value;
      view.recolour();
      view.rest();
    };
  }

  cy.on("tap", (event) => event.target === cy && view.rest());
  cy.on("tap", ".entity", (event) => view.pick(entityOf(event)));
  cy.on("dbltap", ".entity", (event) => view.centreOn(entityOf(event)));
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
