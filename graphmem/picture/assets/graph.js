// The page's data as a graph of entities, under the reader's filters.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);

// Types that say little count for less when the important entities are chosen.
const TYPE_WEIGHTS = new Map([
  ["phrase", 0.4],
  ["date", 0.15],
  ["time", 0.15],
  ["number", 0.15],
]);
const UNSTATED = "mentioned_with";

function countMemories(parts) {
  return new Set(parts.map((part) => part.id)).size;
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

function buildGraph(hiddenScopes, hiddenTypes) {
  const parts = DATA.parts.filter((part) => !hiddenScopes.has(part.scope));
  const entities = new Map();
  for (const part of parts) {
    const mentioned = part.entities.filter((id) => !hiddenTypes.has(DATA.entities[id].type));
    for (const id of mentioned) {
      if (!entities.has(id)) entities.set(id, { id, ...DATA.entities[id], parts: [], links: new Map() });
      entities.get(id).parts.push(part);
    }
    linkPart(part, mentioned, entities);
  }
  for (const entity of entities.values()) {
    entity.scopes = tally(entity.parts.map((part) => part.scope));
    entity.importance =
      Math.log2(1 + entity.parts.length + entity.links.size / 2) * (TYPE_WEIGHTS.get(entity.type) ?? 1);
  }
  const hits = DATA.hits
    .map((hit, place) => ({
      rank: place + 1,
      via: hit.via,
      part: DATA.parts[hit.part],
      path: hit.path.filter((id) => entities.has(id)),
    }))
    .filter((hit) => !hiddenScopes.has(hit.part.scope));
  return { parts, entities, hits, ranked: [...entities.values()].sort(byImportance) };
}

function byImportance(a, b) {
  return b.importance - a.importance || a.id - b.id;
}

// Links the stated relations. What they leave apart is tied, unlabelled, to the part's first entity.
function linkPart(part, mentioned, entities) {
  const groups = new Map(mentioned.map((id) => [id, id]));
  const groupOf = (id) => (groups.get(id) === id ? id : groupOf(groups.get(id)));
  const join = (source, label, target) => {
    groups.set(groupOf(target), groupOf(source));
    addLink(entities.get(source), label, entities.get(target));
  };
  for (const [source, label, target] of part.relations) {
    if (source !== target && groups.has(source) && groups.has(target)) join(source, label, target);
  }
  for (const id of mentioned) {
    if (groupOf(id) !== groupOf(mentioned[0])) join(mentioned[0], UNSTATED, id);
  }
}

// Two entities share one link, which takes its label and direction from the first relation stated.
function addLink(source, label, target) {
  const link = source.links.get(target.id) ?? { source: source.id, target: target.id, label: "", weight: 0 };
  if (label !== UNSTATED && !link.label) {
    Object.assign(link, { source: source.id, target: target.id, label: label.replaceAll("_", " ") });
  }
  link.weight += label === UNSTATED ? 0.5 : 1;
  source.links.set(target.id, link);
  target.links.set(source.id, link);
}

function neighbours(graph, entity) {
  const pull = (other) => other.importance * Math.sqrt(entity.links.get(other.id).weight);
  return [...entity.links.keys()].map((id) => graph.entities.get(id)).sort((a, b) => pull(b) - pull(a));
}

function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

// The entities and parts that hold every word, whether they are drawn or not.
function findText(graph, text) {
  const words = fold(text).split(/\s+/);
  const holds = (item, content) => words.every((word) => (item.folded ??= fold(content)).includes(word));
  return {
    entities: graph.ranked.filter((entity) => holds(entity, entity.name)),
    parts: graph.parts.filter((part) => holds(part, part.text)),
  };
}
