// How much of the graph to draw: a few dozen entities stay readable where thousands do not.
"use strict";

const LINKED_BONUS = 1.5;
const LINKS_PER_ENTITY = 1.15;
const FEWEST_LINKS = 20;
const ENTITIES_PER_HIT = 2;
// An arrow with its label takes the room of this many entities.
const ARROW_ROOM = 0.6;

// How much of a picture's size an entity takes, beside those that are chosen.
function roomFor(entity, chosen) {
  const arrows = [...chosen].reduce((sum, other) => sum + (entity.links.get(other.id)?.facts.size ?? 0), 0);
  return 1 + ARROW_ROOM * Math.min(arrows, 2);
}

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
  while (size > 0 && chosen.size < graph.ranked.length) {
    for (const queue of queues.values()) {
      if (!queue.length || size <= 0) continue;
      const best = queue.reduce((a, b) => (worth(b) > worth(a) ? b : a));
      queue.splice(queue.indexOf(best), 1);
      size -= roomFor(best, chosen);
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
  size -= chosen.size;
  while (ring.length && size > 0) {
    let queues = ring.map((entity) => neighbours(graph, entity));
    ring = [];
    while (queues.length && size > 0) {
      for (const next of queues.map((queue) => queue.shift())) {
        if (!next || chosen.has(next) || size <= 0) continue;
        size -= roomFor(next, chosen);
        chosen.add(next);
        ring.push(next);
      }
      queues = queues.filter((queue) => queue.length);
    }
  }
  return chosen;
}

// The entities that a hit is drawn with: its path, and the main others that it relates or mentions.
function entitiesOfHit(graph, hit) {
  const related = new Set(hit.part.relations.flatMap(([source, , target]) => [source, target]));
  const others = hit.part.entities
    .filter((id) => !hit.path.includes(id) && graph.entities.has(id))
    .map((id) => graph.entities.get(id))
    .filter((entity) => related.has(entity.id) || !(related.size || hit.path.length))
    .sort(byImportance);
  return [...hit.path.map((id) => graph.entities.get(id)), ...others.slice(0, isNarrow() ? 1 : ENTITIES_PER_HIT)];
}

// A dense graph keeps the links of paths and changes, those that hold it together and those of the centre,
// then the strongest others.
function linksAmong(chosen, centre, hits) {
  const groups = new Map([...chosen].map((entity) => [entity.id, entity.id]));
  const groupOf = (id) => (groups.get(id) === id ? id : groupOf(groups.get(id)));
  const all = new Set([...chosen].flatMap((entity) => [...entity.links.values()]));
  const isCentral = (link) => link.source === centre || link.target === centre;
  const steps = new Set(hits.flatMap(({ path }) => path.slice(1).map((id, place) => [id, path[place]].sort().join())));
  const isEssential = (link) => steps.has([link.source, link.target].sort().join()) || factsOf(link).some(ageOf);
  const among = [...all]
    .filter((link) => groups.has(link.source) && groups.has(link.target))
    .sort((a, b) => isCentral(b) - isCentral(a) || Math.sign(b.facts.size) - Math.sign(a.facts.size) || b.weight - a.weight);
  const needed = [];
  const spare = [];
  for (const link of among) {
    const [from, to] = [groupOf(link.source), groupOf(link.target)];
    (from === to && !isEssential(link) ? spare : needed).push(link);
    groups.set(to, from);
  }
  const links = [...needed, ...spare].slice(
    0,
    Math.max(needed.length, isNarrow() ? 0 : FEWEST_LINKS, Math.round(chosen.size * LINKS_PER_ENTITY)),
  );
  return { links, total: among.length };
}
