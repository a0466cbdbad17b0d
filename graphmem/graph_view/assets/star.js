// One entity with its links set out in columns, where no label can cross another.
"use strict";

const ROW = 34;
const NARROW = 560;

function isNarrow() {
  return cy.width() < NARROW;
}

// How many links fit the canvas at a size that can be read.
function starSize() {
  return Math.max(6, Math.floor((cy.height() - 24) / ROW / READABLE_ZOOM ** 0.5) - isNarrow()) * (isNarrow() ? 1 : 2);
}

function drawStar(centre, others) {
  const narrow = isNarrow();
  const rows = Math.ceil(others.length / (narrow || others.length < 8 ? 1 : 2));
  const spoke = (other, place) => {
    const facts = factsOf(centre.links.get(other.id));
    const [latest] = facts;
    const direction = !latest ? "unstated" : latest.source === centre.id ? "outward" : "inward";
    // The spokes share their inner ends, where an arrowhead would not say whose it is.
    const pointed = (fact, label) => (fact.source === centre.id ? label : place < rows ? `← ${label}` : `${label} →`);
    return {
      classes: `spoke ${direction} ${latest?.implied ? "implied" : ""} ${latest ? ageOf(latest) : ""}`,
      data: {
        source: `e${centre.id}`,
        target: `e${other.id}`,
        label: facts
          .slice(0, 2)
          .map((fact) => pointed(fact, factLabel(fact, narrow ? 26 : 34)))
          .join("\n") || "mentioned with",
      },
    };
  };
  cy.elements().remove();
  cy.add([...entityNodes([centre, ...others], 26), ...others.map(spoke)]);

  const reach = narrow ? 195 : 310;
  cy.batch(() => {
    cy.$id(`e${centre.id}`)
      .addClass(narrow ? "on-right" : "on-top")
      .position({ x: 0, y: narrow ? -ROW : ((rows - 1) * ROW) / 2 });
    others.forEach((other, place) => {
      const side = place < rows ? 1 : -1;
      const node = cy.$id(`e${other.id}`).addClass(side > 0 ? "on-right" : "on-left");
      node.position({ x: side * reach, y: (place % rows) * ROW });
      node.connectedEdges().style({
        "taxi-direction": narrow ? "downward" : "horizontal",
        "taxi-turn": narrow ? "100%" : 55,
        "target-text-offset": narrow ? 92 : 115,
      });
    });
  });
  fit();
}
