// The page's data as a graph of entities, under the reader's filters.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
DATA.parts.forEach((part, place) => (part.place = place));

// Types that say little count for less when the important entities are chosen.
const TYPE_WEIGHTS = new Map([
  ["phrase", 0.75],
  ["date", 0.15],
  ["time", 0.15],
  ["number", 0.15],
]);
// What only an assistant mentioned counts for this much of a mention.
const ASIDE = 0.1;
// By a fact's key: when it was replaced. The facts that did the replacing stand out.
const REPLACED = new Map((DATA.replaced ?? []).map(([fact, date]) => [fact.join(" "), date]));
const REPLACING = new Map((DATA.replaced ?? []).filter(([, , by]) => by).map(([fact, , by]) => [fact.join(" "), by]));
const LATEST = new Set([...REPLACING.values()].map((fact) => fact.join(" ")));

function countMemories(parts) {
  return new Set(parts.map((part) => part.id)).size;
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

// The newest first. The parts are listed in the order in which they were saved.
function byTime(a, b) {
  return (b.at ?? 0) - (a.at ?? 0) || (a.id === b.id ? a.place - b.place : b.place - a.place);
}

function buildGraph(hiddenScopes, hiddenTypes) {
  const parts = DATA.parts.filter((part) => !hiddenScopes.has(part.scope));
  const hits = DATA.hits
    .map((hit, place) => ({ ...hit, rank: place + 1, part: DATA.parts[hit.part] }))
    .filter((hit) => !hiddenScopes.has(hit.part.scope));
  // Without one of its steps, a path would be one that the search did not take.
  const onPaths = new Set(hits.flatMap((hit) => hit.path));
  const isShown = (id) => onPaths.has(id) || !hiddenTypes.has(DATA.entities[id].type);
  const entities = new Map();
  const entity = (id) => {
    if (!entities.has(id)) {
      entities.set(id, { id, ...DATA.entities[id], parts: [], links: new Map(), mentions: 0 });
    }
    return entities.get(id);
  };
  for (const part of parts) {
    const mentioned = part.entities.filter(isShown);
    const implied = (part.implied ?? []).filter(([source, , target]) => isShown(source) && isShown(target));
    for (const id of new Set([...mentioned, ...implied.flatMap(([source, , target]) => [source, target])])) {
      entity(id).parts.push(part);
      entity(id).mentions += mentioned.includes(id) && !part.asides?.includes(id) ? 1 : ASIDE;
    }
    for (const [source, label, target] of implied) {
      if (source !== target) addLink(entity(source), entity(target), { label, part, implied: true });
    }
    linkPart(part, mentioned, entities);
  }
  onPaths.forEach(entity);
  for (const each of entities.values()) {
    each.scopes = tally(each.parts.length ? each.parts.map((part) => part.scope) : [0]);
    const stated = [...each.links.values()].filter((link) => link.facts.size).length;
    const weight = (TYPE_WEIGHTS.get(each.type) ?? 1) * (each.weight ?? 1);
    each.importance = Math.log2(1 + each.mentions + 2 * stated) * weight;
  }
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
    addLink(entities.get(source), entities.get(target), label && { label, part });
  };
  for (const [source, label, target] of part.relations) {
    if (source !== target && groups.has(source) && groups.has(target)) join(source, label, target);
  }
  for (const id of mentioned) {
    if (groupOf(id) !== groupOf(mentioned[0])) join(mentioned[0], null, id);
  }
}

// Two entities share one link. It has each fact between them once, with the last part that stated it.
function addLink(source, target, fact) {
  const link = source.links.get(target.id) ?? { source: source.id, target: target.id, facts: new Map(), weight: 0 };
  if (fact) {
    const key = [source.id, fact.label, target.id].join(" ");
    const known = link.facts.get(key);
    if (!known || byTime(fact.part, known.part) < 0) {
      link.facts.set(key, { ...fact, key, replaced: REPLACED.get(key), source: source.id, target: target.id });
    }
  }
  link.weight += fact ? 2 : 0.5;
  source.links.set(target.id, link);
  target.links.set(source.id, link);
}

// A link's facts: those that hold, then those that were replaced, each the latest first.
function factsOf(link) {
  return [...link.facts.values()].sort(byStanding);
}

function byStanding(a, b) {
  return Boolean(a.replaced) - Boolean(b.replaced) || byTime(a.part, b.part);
}

function ageOf(fact) {
  return fact.replaced ? "earlier" : LATEST.has(fact.key) ? "latest" : "";
}

// All that is stated of it was replaced.
function isPast(entity) {
  const facts = [...entity.links.values()].flatMap(factsOf);
  return facts.length > 0 && facts.every((fact) => fact.replaced && fact.target === entity.id);
}

// A fact that replaced another, or was replaced, says when it was stated: the year, unless both share it.
function factLabel(fact, room = 40) {
  const label = fact.label.replaceAll("_", " ");
  if (!ageOf(fact)) return shorten(label, room);
  const [date, year] = [fact.part.date, fact.part.date.slice(0, 4)];
  const when = fact.replaced?.startsWith(year) ? date : year;
  return `${shorten(label, room - when.length - 3)} (${when})`;
}

// The entities to which the relations that replaced this one's lead.
function successors(graph, entity) {
  const facts = [...entity.links.values()].flatMap(factsOf).filter((fact) => fact.target === entity.id);
  return facts.map((fact) => graph.entities.get(REPLACING.get(fact.key)?.[2])).filter(Boolean);
}

function neighbours(graph, entity) {
  const pull = (other) => other.importance * Math.sqrt(entity.links.get(other.id).weight);
  return [...entity.links.keys()].map((id) => graph.entities.get(id)).sort((a, b) => pull(b) - pull(a));
}
