// The canvas. Stored text reaches it only as labels; ids and selectors are made from numbers.
"use strict";

const PALETTE = ["#4c78dd", "#1fa58a", "#a463d8", "#e0a820", "#dd5f9b", "#35b0d8", "#7fa832", "#9a6b4f"];
const GREY = "#a3acba";
const SLICES = 4;
const LONGEST_LABEL = 36;
const MOST_LABELLED_LINKS = 30;
const ARROWS_PER_LINK = 3;
const READABLE_ZOOM = 0.8;
const CLOSEST_FIT = 1.25;

const cy = cytoscape({
  container: document.getElementById("graph"),
  minZoom: 0.1,
  maxZoom: 3,
  autounselectify: true,
});

// Past the palette, each hue is a golden angle from the last.
function paletteColour(place) {
  return PALETTE[place] ?? `hsl(${Math.round(place * 137.5) % 360}, 48%, 56%)`;
}

function shorten(text, length) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

function applyTheme() {
  const css = getComputedStyle(document.body);
  const [canvas, ink, quiet, edge, path, implied] = ["canvas", "ink", "quiet", "edge", "path", "implied"].map(
    (name) => css.getPropertyValue(`--${name}`).trim(),
  );
  const text = {
    "font-family": "Inter, system-ui, sans-serif",
    "text-outline-color": canvas,
    "text-outline-width": 2,
  };
  const wrapped = { "text-wrap": "wrap", "text-max-width": 110, "text-valign": "bottom", "text-margin-y": 4 };
  const styles = {
    node: { ...text, ...wrapped, label: "data(label)", color: ink, "font-size": 13, "text-events": "yes" },
    ".entity": { width: "data(size)", height: "data(size)", "border-position": "outside" },
    ".question": {
      shape: "diamond",
      width: 34,
      height: 34,
      "background-color": path,
      "font-weight": 700,
      "text-max-width": 170,
      "line-height": 1.2,
    },
    ".hit": {
      shape: "round-rectangle",
      width: 24,
      height: 24,
      "background-color": path,
      color: canvas,
      "font-weight": 700,
      "text-valign": "center",
      "text-margin-y": 0,
      "text-outline-width": 0,
    },
    edge: {
      ...text,
      color: quiet,
      "font-size": 10.5,
      "text-rotation": "autorotate",
      "curve-style": "bezier",
      "control-point-step-size": 44,
      width: 1.3,
      "line-color": edge,
      "target-arrow-color": edge,
      "arrow-scale": 0.85,
    },
    ".stated": { "target-arrow-shape": "triangle" },
    ".unstated": { "line-style": "dashed", "line-dash-pattern": [2, 3] },
    ".labelled, edge.lit": { label: "data(label)" },
    ".implied": { "line-color": implied, "target-arrow-color": implied, "source-arrow-color": implied, color: implied },
    ".latest": { width: 2.4, "line-color": ink, "target-arrow-color": ink, color: ink, "font-weight": 700 },
    ".earlier": { "line-opacity": 0.6 },
    ".unspaced": { "text-overflow-wrap": "anywhere" },
    "edge.spoke": {
      label: "",
      "target-label": "data(label)",
      "curve-style": "round-taxi",
      "taxi-turn-min-distance": 0,
      "text-wrap": "wrap",
      "font-size": 11.5,
      "text-background-color": canvas,
      "text-background-opacity": 1,
      "text-background-padding": 1,
    },
    ".outward": { "target-arrow-shape": "triangle" },
    ".on-left, .on-right": { "text-valign": "center", "text-margin-y": 0, "text-max-width": 135 },
    ".on-left": { "text-halign": "left", "text-margin-x": -5 },
    ".on-right": { "text-halign": "right", "text-margin-x": 5 },
    ".on-top": { "text-valign": "top", "text-margin-y": -6 },
    ".direct, .step": {
      "line-color": path,
      "target-arrow-color": path,
      "target-arrow-shape": "triangle",
      color: path,
    },
    ".direct": { "line-style": "dashed", "line-opacity": 0.6 },
    ".step": { width: 3, "z-index": 2 },
    ".on-path": { "border-color": path, "border-width": 3, "font-weight": 700 },
    ".picked": { "border-color": ink, "border-width": 3, "font-weight": 700 },
    ".faded": { opacity: 0.22 },
  };
  cy.style(Object.entries(styles).map(([selector, style]) => ({ selector, style })));
}

// An entity's circle is a pie of [colour, amount] shares.
function paint(graph, sharesOf) {
  cy.batch(() =>
    cy.nodes(".entity").forEach((node) => {
      const shares = sharesOf(graph.entities.get(node.data("entity"))).slice(0, SLICES);
      const total = shares.reduce((sum, [, amount]) => sum + amount, 0);
      node.removeStyle().style("background-color", shares[0][0]);
      if (shares.length === 1) return;
      shares.forEach(([colour, amount], place) =>
        node.style({
          [`pie-${place + 1}-background-color`]: colour,
          [`pie-${place + 1}-background-size`]: (100 * amount) / total,
        }),
      );
    }),
  );
}

function entityNodes(entities, largest) {
  const most = Math.max(4, ...entities.map((entity) => entity.parts.length));
  return entities.map((entity) => ({
    classes: IS_UNSPACED.test(entity.name) ? "entity unspaced" : "entity",
    data: {
      id: `e${entity.id}`,
      entity: entity.id,
      label: shorten(entity.name, LONGEST_LABEL),
      size: 16 + ((largest - 16) * Math.log(entity.parts.length || 1)) / Math.log(most),
    },
  }));
}

// An arrow for each of a link's last facts. Where they were stated at different times, the latest stands out.
function arrowsOf(link, isLabelled) {
  const facts = factsOf(link);
  const arrow = (ends, label, ...classes) => ({
    classes: classes.filter(Boolean),
    data: { source: `e${ends.source}`, target: `e${ends.target}`, label },
  });
  if (!facts.length) return [arrow(link, "", "unstated")];
  const isEarlier = (fact) => !fact.implied && fact.part.id !== facts[0].part.id;
  const age = (fact) => (isEarlier(fact) ? "earlier" : facts.some(isEarlier) && !fact.implied && "latest");
  return facts
    .slice(0, ARROWS_PER_LINK)
    .map((fact) =>
      arrow(fact, factLabel(fact, facts), "stated", isLabelled && "labelled", age(fact), fact.implied && "implied"),
    );
}

function draw(entities, links, hits) {
  const stated = links.filter((link) => link.facts.size).length;
  const nodes = entityNodes([...entities], 40);
  const edges = links.flatMap((link) => arrowsOf(link, stated <= MOST_LABELLED_LINKS / (isNarrow() ? 3 : 1)));
  cy.elements().remove();
  cy.add([...nodes, ...edges]);
  if (hits.length) cy.add({ classes: "question", data: { id: "question", label: shorten(DATA.query, 80) } });
  hits.forEach(drawHit);
  arrange();
}

// The question, the path's entities and the hit, in a row. All of it gets the class `of-<rank>`.
function drawHit(hit) {
  const id = `h${hit.rank}`;
  const connect = (source, target) => {
    const existing = cy.$id(source).edgesTo(cy.$id(target));
    return existing.nonempty() ? existing.first() : cy.add({ data: { source, target, label: "" } });
  };
  cy.add({ classes: "hit", data: { id, rank: hit.rank, label: String(hit.rank) } });
  const stops = ["question", ...hit.path.map((entity) => `e${entity}`), id];
  const kind = hit.path.length ? "step" : "direct";
  stops.forEach((stop, place) => {
    cy.$id(stop).addClass(`of-${hit.rank}`).filter(".entity").addClass("on-path");
    if (place)
      connect(stops[place - 1], stop)
        .removeClass("unstated")
        .addClass(`of-${hit.rank} ${kind}`);
  });
  for (const entity of hit.part.entities) {
    if (cy.$id(`e${entity}`).empty() || hit.path.includes(entity)) continue;
    connect(id, `e${entity}`)
      .addClass("unstated")
      .union(cy.$id(`e${entity}`))
      .addClass(`of-${hit.rank}`);
  }
}

function fit() {
  cy.resize().fit(undefined, 16);
  if (cy.zoom() > CLOSEST_FIT) cy.zoom(CLOSEST_FIT).center();
}

// Fades all but these elements. With none, nothing is faded.
function light(elements = cy.collection(), picked = cy.collection()) {
  cy.batch(() => {
    cy.elements().removeClass("lit faded picked");
    if (elements.nonempty()) elements.addClass("lit").absoluteComplement().addClass("faded");
    picked.addClass("picked");
  });
}
