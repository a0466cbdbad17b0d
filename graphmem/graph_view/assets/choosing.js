// How much of the graph to draw: a few dozen entities stay readable where thousands do not.
"use strict";

const LINKED_BONUS = 1.5;
const LINKS_PER_ENTITY = 1.15;
const FEWEST_LINKS = 20;
const ENTITIES_PER_HIT = 3;

// Scopes take turns, so that a small one is not crowded out. Each adds its most important entity,
// and prefers one that is linked to what is already there.
function importantPart(graph, size) {
  const queues = new Map();
  for (const entity of graph.ranked) {
    const [scope] = entity.scopes.keys();
    if (!queues.has(scope)) queues.set(scope, []);
    queues.get(scope).push(entity);
  }
  const chosen = new Set();
  const linked = new Set();
  const worth = (entity) => entity.importance * (linked.has(entity.id) ? LINKED_BONUS : 1);
  while (chosen.size < Math.min(size, graph.ranked.length)) {
    for (const queue of queues.values()) {
      if (!queue.length || chosen.size === size) continue;
      const best = queue.reduce((a, b) => (worth(b) > worth(a) ? b : a));
      queue.splice(queue.indexOf(best), 1);
      chosen.add(best);
      for (const id of best.links.keys()) linked.add(id);
    }
  }
  return chosen;
}

// The seeds, then rings of neighbours, which the entities of a ring add in turn.
function partAround(graph, seeds, size) {
  const chosen = new Set(seeds);
  let ring = [...chosen];
  while (ring.length && chosen.size < size) {
    let queues = ring.map((entity) => neighbours(graph, entity));
    ring = [];
    while (queues.length && chosen.size < size) {
      for (const next of queues.map((queue) => queue.shift())) {
        if (!next || chosen.has(next) || chosen.size === size) continue;
        chosen.add(next);
        ring.push(next);
      }
      queues = queues.filter((queue) => queue.length);
    }
  }
  return chosen;
}

// The entities that a hit is drawn with: its path, and the most important that it mentions.
function entitiesOfHit(graph, hit) {
  const mentioned = hit.part.entities.map((id) => graph.entities.get(id)).filter(Boolean);
  const path = hit.path.map((id) => graph.entities.get(id));
  return [...path, ...mentioned.sort(byImportance).slice(0, ENTITIES_PER_HIT)];
}

// A dense graph keeps the links that hold it together and those of the centre, then the strongest others.
function linksAmong(chosen, centre) {
  const groups = new Map([...chosen].map((entity) => [entity.id, entity.id]));
  const groupOf = (id) => (groups.get(id) === id ? id : groupOf(groups.get(id)));
  const all = new Set([...chosen].flatMap((entity) => [...entity.links.values()]));
  const isCentral = (link) => link.source === centre || link.target === centre;
  const among = [...all]
    .filter((link) => groups.has(link.source) && groups.has(link.target))
    .sort((a, b) => isCentral(b) - isCentral(a) || b.weight - a.weight);
  const needed = [];
  const spare = [];
  for (const link of among) {
    const [from, to] = [groupOf(link.source), groupOf(link.target)];
    (from === to ? spare : needed).push(link);
    groups.set(to, from);
  }
  const links = [...needed, ...spare].slice(
    0,
    Math.max(FEWEST_LINKS, Math.round(chosen.size * LINKS_PER_ENTITY)),
  );
  return { links, total: among.length };
}
