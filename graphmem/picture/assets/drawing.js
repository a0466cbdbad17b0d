// The canvas. Stored text reaches it only as labels; ids and selectors are made from numbers.
"use strict";

const PALETTE = ["#4c78dd", "#1fa58a", "#a463d8", "#e0a820", "#dd5f9b", "#35b0d8", "#7fa832", "#9a6b4f"];
const GREY = "#a3acba";
const SLICES = 4;
const LONGEST_LABEL = 36;
const MOST_LABELLED_LINKS = 45;
const SMALLEST_STRETCHED = 12;
const GAP = 26;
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
  const [canvas, ink, quiet, edge, path] = ["canvas", "ink", "quiet", "edge", "path"].map((name) =>
    css.getPropertyValue(`--${name}`).trim(),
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
      width: 1.3,
      "line-color": edge,
      "target-arrow-color": edge,
      "arrow-scale": 0.85,
    },
    ".stated": { "target-arrow-shape": "triangle" },
    ".unstated": { "line-style": "dashed", "line-dash-pattern": [2, 3] },
    ".labelled, edge.lit": { label: "data(label)" },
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

function draw(entities, links, hits) {
  const most = Math.max(4, ...[...entities].map((entity) => entity.parts.length));
  const nodes = [...entities].map((entity) => ({
    classes: "entity",
    data: {
      id: `e${entity.id}`,
      entity: entity.id,
      label: shorten(entity.name, LONGEST_LABEL),
      size: 16 + (24 * Math.log(entity.parts.length)) / Math.log(most),
    },
  }));
  const labelled = links.length <= MOST_LABELLED_LINKS ? "labelled" : "";
  const edges = links.map((link) => ({
    classes: link.label ? `stated ${labelled}` : "unstated",
    data: { source: `e${link.source}`, target: `e${link.target}`, label: shorten(link.label, 24) },
  }));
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
    return existing.nonempty() ? existing : cy.add({ data: { source, target, label: "" } });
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

function arrange() {
  if (cy.nodes().empty()) return;
  // The layout draws on Math.random. A fixed sequence gives the same picture each time.
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const layout = {
    name: "fcose",
    quality: "proof",
    animate: false,
    fit: false,
    nodeDimensionsIncludeLabels: true,
    idealEdgeLength: cy.$(".labelled").nonempty() ? 60 : 40,
    nodeRepulsion: 9000,
    numIter: 1000,
  };
  const components = cy
    .elements()
    .components()
    .sort((a, b) => b.length - a.length);
  for (const component of components) {
    if (component.nodes().length > 1) component.layout(layout).run();
    turnToFit(component.nodes());
  }
  pack(components);
  fit();
  // Where the labels come out small, shorter links make room for larger ones.
  if (cy.zoom() < READABLE_ZOOM) {
    const shrink = Math.max(0.7, cy.zoom() / READABLE_ZOOM);
    cy.nodes().positions((node) => ({ x: node.position("x") * shrink, y: node.position("y") * shrink }));
    components.forEach((component) => separate(component.nodes()));
    pack(components);
    fit();
  }
}

// Turns a component so that its long axis is the canvas's, and draws a large one out to the canvas's shape.
function turnToFit(nodes) {
  const mean = (of) => nodes.reduce((sum, node) => sum + of(node.position()), 0) / nodes.length;
  const [x, y] = [mean((p) => p.x), mean((p) => p.y)];
  const axis =
    Math.atan2(
      2 * mean((p) => (p.x - x) * (p.y - y)),
      mean((p) => (p.x - x) ** 2 - (p.y - y) ** 2),
    ) / 2;
  const angle = (cy.height() > cy.width() ? Math.PI / 2 : 0) - axis;
  nodes.positions((node) => {
    const [dx, dy] = [node.position("x") - x, node.position("y") - y];
    return { x: dx * Math.cos(angle) - dy * Math.sin(angle), y: dx * Math.sin(angle) + dy * Math.cos(angle) };
  });
  if (nodes.length >= SMALLEST_STRETCHED) {
    const { w, h } = nodes.boundingBox();
    const stretch = Math.min(1.4, Math.max(0.75, Math.sqrt(cy.width() / cy.height() / (w / h)) || 1));
    nodes.positions((node) => ({ x: node.position("x") * stretch, y: node.position("y") / stretch }));
  }
  separate(nodes);
}

// Pushes apart the nodes whose labels still overlap, along the axis that needs the shorter move.
function separate(nodes) {
  const boxes = nodes.map((node) => {
    const { x1, y1, w, h } = node.boundingBox();
    return { node, x: x1 + w / 2, y: y1 + h / 2, w: w + 6, h: h + 4 };
  });
  const starts = boxes.map(({ x, y }) => ({ x, y }));
  for (let round = 0, moved = true; moved && round < 60; round++) {
    moved = false;
    for (const [place, a] of boxes.entries()) {
      for (const b of boxes.slice(place + 1)) {
        const overlap = {
          x: (a.w + b.w) / 2 - Math.abs(a.x - b.x),
          y: (a.h + b.h) / 2 - Math.abs(a.y - b.y),
        };
        const axis = overlap.x < overlap.y ? "x" : "y";
        if (overlap[axis] <= 0) continue;
        const push = (overlap[axis] / 2 + 1) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += push;
        b[axis] -= push;
        moved = true;
      }
    }
  }
  boxes.forEach(({ node, x, y }, place) => node.shift({ x: x - starts[place].x, y: y - starts[place].y }));
}

// Sets the components in rows, of the width that lets the whole be drawn largest.
function pack(components) {
  const boxes = components.map((each) => ({ nodes: each.nodes(), ...each.nodes().boundingBox() }));
  boxes.sort((a, b) => b.h - a.h);
  const widest = Math.max(...boxes.map((box) => box.w));
  const trials = Array.from({ length: 30 }, (_, step) => inRows(boxes, widest * 1.1 ** step));
  const { corners } = trials.reduce((best, trial) => (trial.zoom > best.zoom ? trial : best));
  boxes.forEach((box, place) =>
    box.nodes.shift({ x: corners[place].x - box.x1, y: corners[place].y - box.y1 }),
  );
}

function inRows(boxes, width) {
  let [x, y, right, bottom] = [0, 0, 0, 0];
  const corners = boxes.map((box) => {
    if (x + box.w > width) [x, y] = [0, bottom + GAP];
    const corner = { x, y };
    [right, bottom] = [Math.max(right, x + box.w), Math.max(bottom, y + box.h)];
    x += box.w + GAP;
    return corner;
  });
  return { corners, zoom: Math.min(cy.width() / right, cy.height() / bottom) };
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
