// Where the nodes go: a force layout, then moves that keep their labels apart.
"use strict";

const SMALLEST_STRETCHED = 12;
const GAP = 26;

const SPREADS = 3;

// Every line that is drawn can be read. Returns how many links had to go for that.
function arrange() {
  if (cy.nodes().empty()) return 0;
  // The layout draws on Math.random. A fixed sequence gives the same picture each time.
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const layout = {
    name: "fcose",
    quality: "proof",
    animate: false,
    fit: false,
    nodeDimensionsIncludeLabels: true,
    idealEdgeLength: (edge) => Math.max(edge.data("label") ? 30 + labelWidth(edge) : 45, ringRadius(edge)),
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
  const scale = (factor) => {
    cy.nodes().positions((node) => ({ x: node.position("x") * factor, y: node.position("y") * factor }));
    components.forEach((component) => separate(component.nodes()));
    pack(components);
  };
  // Where the labels come out small, shorter links make room for larger ones.
  if (cy.zoom() < READABLE_ZOOM) scale(Math.max(0.7, cy.zoom() / READABLE_ZOOM));
  let failed = route();
  const isCramped = () => failed.is(ESSENTIAL) || failed.filter(".stated").length > cy.edges(".stated").length / 12;
  for (let round = 0; round < SPREADS && isCramped(); round++) {
    scale(1.14);
    failed = route();
  }
  const links = () => new Set(cy.edges("[link]").map((edge) => edge.data("link"))).size;
  const before = links();
  failed.not(ESSENTIAL).remove();
  fit();
  return before - links();
}

// The arrows of a busy entity are long enough for their ends to stand in one ring, none behind another.
function ringRadius(edge) {
  const arrows = edge.connectedNodes().map((node) => node.connectedEdges(".stated").length);
  return Math.min(260, 8 * Math.max(...arrows));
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
  // A name goes on the side from which fewer lines come, where it hides no arrowhead.
  for (const node of nodes.not(".hit")) {
    const pulls = node.neighborhood("node").map((other) => {
      const [dx, dy] = ["x", "y"].map((axis) => other.position(axis) - node.position(axis));
      return (dy / (Math.hypot(dx, dy) || 1)) ** 3;
    });
    node.toggleClass("on-top", pulls.reduce((sum, pull) => sum + pull, 0) > 0.1);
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
