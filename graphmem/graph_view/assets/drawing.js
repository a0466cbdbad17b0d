// The canvas. Stored text reaches it only as labels; ids and selectors are made from numbers.
"use strict";

const PALETTE = ["#4c78dd", "#1fa58a", "#a463d8", "#e0a820", "#dd5f9b", "#35b0d8", "#7fa832", "#9a6b4f"];
const GREY = "#a3acba";
const SLICES = 4;
const LONGEST_LABEL = 36;
const ARROWS_PER_LINK = 3;
const READABLE_ZOOM = 0.8;
const CLOSEST_FIT = 1.25;
// Without one of these lines, the picture would mislead.
const ESSENTIAL = ".step, .direct, .latest";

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
      label: "data(label)",
      "font-size": 11.5,
      "text-background-color": canvas,
      "text-background-opacity": 1,
      "text-background-padding": 1,
      "curve-style": "unbundled-bezier",
      "edge-distances": "node-position",
      "control-point-distances": 0,
      width: 1.3,
      "line-color": edge,
      "target-arrow-color": edge,
      "arrow-scale": 0.85,
    },
    ".stated": { "target-arrow-shape": "triangle" },
    ".unstated": { "line-style": "dashed", "line-dash-pattern": [2, 3] },
    ".implied": { "line-color": implied, "target-arrow-color": implied, "source-arrow-color": implied, color: implied },
    ".latest": { width: 2.4, "line-color": ink, "target-arrow-color": ink, color: ink, "font-weight": 700 },
    "edge.earlier": { "line-opacity": 0.45, "font-style": "italic" },
    "node.earlier": { "background-opacity": 0.35, color: quiet, "font-style": "italic" },
    ".unspaced": { "text-overflow-wrap": "anywhere" },
    "edge.spoke": {
      label: "",
      "target-label": "data(label)",
      "curve-style": "round-taxi",
      "taxi-turn-min-distance": 0,
      "text-wrap": "wrap",
    },
    ".outward, .leading": { "target-arrow-shape": "triangle" },
    ".on-left, .on-right": { "text-valign": "center", "text-margin-y": 0, "text-max-width": 135 },
    ".on-left": { "text-halign": "left", "text-margin-x": -5 },
    ".on-right": { "text-halign": "right", "text-margin-x": 5 },
    ".on-top": { "text-valign": "top", "text-margin-y": -6 },
    ".direct, .step": {
      "line-color": path,
      "target-arrow-color": path,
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
    classes: ["entity", IS_UNSPACED.test(entity.name) && "unspaced", isPast(entity) && "earlier"].filter(Boolean),
    data: {
      id: `e${entity.id}`,
      entity: entity.id,
      label: shorten(entity.name, LONGEST_LABEL),
      size: 16 + ((largest - 16) * Math.log(entity.parts.length || 1)) / Math.log(most),
    },
  }));
}

// An arrow for each of a link's main facts, or a plain line if it has none.
function arrowsOf(link) {
  const line = (ends, label, ...classes) => ({
    classes: classes.filter(Boolean),
    data: { source: `e${ends.source}`, target: `e${ends.target}`, label, link: `${link.source} ${link.target}` },
  });
  const arrows = factsOf(link)
    .slice(0, ARROWS_PER_LINK)
    .map((fact) => line(fact, factLabel(fact), "stated", ageOf(fact), fact.implied && "implied"));
  return arrows.length ? arrows : [line(link, "", "unstated")];
}

// Returns how many of the links it drew.
function draw(graph, entities, links, hits) {
  cy.elements().remove();
  cy.add([...entityNodes([...entities], 40), ...links.flatMap(arrowsOf)]);
  if (hits.length) cy.add({ classes: "question", data: { id: "question", label: shorten(DATA.query, 80) } });
  hits.forEach((hit) => drawHit(graph, hit));
  return links.length - arrange();
}

// The way from the question to the hit. All of it gets the class `of-<rank>`.
function drawHit(graph, hit) {
  const [id, own] = [`h${hit.rank}`, `of-${hit.rank}`];
  const stops = hit.path.map((entity) => `e${entity}`);
  // A relation that is drawn already serves as the step, and keeps pointing the way that it was stated.
  const step = (source, target, label, classes = "step leading") => {
    const [drawn] = cy.$id(source).edgesWith(cy.$id(target));
    const edge = drawn ?? cy.add({ data: { source, target, label: "" } });
    if (!edge.hasClass("stated")) edge.data("label", label).removeClass("unstated").addClass(classes);
    else if (label) edge.addClass("step");
    edge.union(edge.connectedNodes()).addClass(own);
  };
  cy.add({ classes: "hit", data: { id, rank: hit.rank, label: String(hit.rank) } });
  if (!stops.length) step("question", id, "matches", "direct leading");
  else {
    // A path that starts at nothing in the question starts at a memory that matched it.
    const seed = !hit.named && graph.hits.find((each) => each.rank < hit.rank && each.part.entities.includes(hit.path[0]));
    if (seed) cy.$(`.of-${seed.rank}`).filter(`#question, .on-path, .step, .direct`).addClass(own);
    if (seed && seed.path.includes(hit.path[0])) cy.$id(stops[0]).addClass(own);
    else if (seed) step(`h${seed.rank}`, stops[0], "mentions");
    else step("question", stops[0], hit.named ? "names" : "matches a memory of");
    stops.slice(1).forEach((stop, place) => step(stops[place], stop, "mentioned with", "step"));
    step(stops.at(-1), id, "is in");
    stops.forEach((stop) => cy.$id(stop).addClass("on-path"));
  }
  for (const { id: other } of entitiesOfHit(graph, hit).slice(stops.length)) step(id, `e${other}`, "", "unstated");
  for (const [source, , target] of hit.part.relations) cy.$id(`e${source}`).edgesTo(cy.$id(`e${target}`)).addClass(own);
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
