// Where the lines go: each bends round the circles that it does not join, and its label finds a free place.
"use strict";

const BENDS = [0, 36, -36, 72, -72, 115, -115, 170, -170];
const LABEL_PLACES = [0.5, 0.58, 0.42, 0.66, 0.34, 0.74, 0.26];
const BLOCKED = 1000;
const OVER_TEXT = 25;

function labelWidth(edge) {
  const letter = edge.hasClass("latest") ? 6.6 : 6;
  return [...edge.data("label")].reduce((sum, character) => sum + (character > "\u2e7f" ? 11.5 : letter), 0);
}

// Returns the edges for which there is no clear way. They get the least bad one.
function route() {
  const circles = cy.nodes().map((node) => ({ node, ...node.position(), r: node.outerWidth() / 2 + 4 }));
  const names = cy.nodes().map((node) => node.boundingBox({ includeNodes: false }));
  const [words, lines, bent] = [[], [], new Set()];
  const near = (point, others, reach) =>
    others.some(({ x, y, r = 0 }) => Math.abs(x - point.x) < r + reach && Math.hypot(x - point.x, y - point.y) < r + reach);
  const onName = ({ x, y }, reach) =>
    names.some((box) => box.x1 - reach < x && x < box.x2 + reach && box.y1 - reach < y && y < box.y2 + reach);
  const rank = (edge) => 2 * edge.is(ESSENTIAL) + Boolean(edge.data("label"));

  const failed = cy.collection();
  for (const edge of [...cy.edges()].sort((a, b) => rank(b) - rank(a))) {
    const others = circles.filter(({ node }) => !node.same(edge.source()) && !node.same(edge.target()));
    const [from, to] = [edge.source().id(), edge.target().id()];
    const lane = (bend) => (from < to ? `${from} ${to} ${bend}` : `${to} ${from} ${-bend || 0}`);
    // Lines crowd at a busy entity, so a label keeps toward the other end.
    const liked = 0.5 + 0.16 * Math.sign(Math.trunc((edge.source().degree() - edge.target().degree()) / 6));
    let best = { cost: Infinity };
    for (const bend of BENDS.filter((each) => !bent.has(lane(each)))) {
      if (Math.abs(bend) / 3 >= best.cost) break;
      const curve = curveOf(edge, bend);
      const points = Array.from({ length: curve.steps - 1 }, (_, step) => curve.at((step + 1) / curve.steps));
      const lineCost =
        Math.abs(bend) / 3 +
        BLOCKED * points.some((point) => near(point, others, 0)) +
        OVER_TEXT * points.some((point) => onName(point, -2)) +
        OVER_TEXT * points.some((point) => near(point, words, 7));
      for (const place of edge.data("label") ? LABEL_PLACES : [0.5]) {
        const label = curve.at(place);
        const letters = lettersOf(label, labelWidth(edge));
        const cost =
          lineCost +
          40 * Math.abs(place - liked) +
          BLOCKED * letters.some((each) => near(each, circles, 3) || onName(each, 2) || near(each, words, 12)) +
          OVER_TEXT * letters.some((each) => near(each, lines, 6));
        if (cost < best.cost) best = { cost, bend, points, label, letters };
      }
    }
    if (best.cost >= BLOCKED) failed.merge(edge);
    if (!best.points || (best.cost >= BLOCKED && !edge.is(ESSENTIAL))) continue;
    bent.add(lane(best.bend));
    words.push(...best.letters);
    lines.push(...best.points);
    const middle = curveOf(edge, best.bend).at(0.5);
    edge.style({
      "control-point-distances": best.bend,
      "text-margin-x": best.label.x - middle.x,
      "text-margin-y": best.label.y - middle.y,
      "text-rotation": best.label.angle,
    });
  }
  return failed;
}

// A quadratic curve between the edge's ends. `at` gives a point on it, with the angle of upright text there.
function curveOf(edge, bend) {
  const [a, b] = [edge.source().position(), edge.target().position()];
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const c = { x: (a.x + b.x) / 2 - (bend * (b.y - a.y)) / length, y: (a.y + b.y) / 2 + (bend * (b.x - a.x)) / length };
  const at = (t) => {
    const along = (axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * c[axis] + t ** 2 * b[axis];
    const slope = (axis) => (1 - t) * (c[axis] - a[axis]) + t * (b[axis] - c[axis]);
    return { x: along("x"), y: along("y"), angle: Math.atan(slope("y") / slope("x")) || 0 };
  };
  return { at, steps: Math.max(4, Math.ceil((length + Math.abs(bend)) / 7)) };
}

// A label as a row of points, since it slants.
function lettersOf({ x, y, angle }, width) {
  return Array.from({ length: Math.ceil(width / 7) }, (_, place) => {
    const distance = 7 * place + 3.5 - width / 2;
    return { x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) };
  });
}
