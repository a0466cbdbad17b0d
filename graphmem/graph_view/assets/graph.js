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
// Graphs that earlier releases extracted have this label where the text has none.
const UNSTATED = "mentioned_with";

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
    addLink(entities.get(source), entities.get(target), label !== UNSTATED && { label, part });
  };
  for (const [source, label, target] of part.relations) {
    if (source !== target && groups.has(source) && groups.has(target)) join(source, label, target);
  }
  for (const id of mentioned) {
    if (groupOf(id) !== groupOf(mentioned[0])) join(mentioned[0], UNSTATED, id);
  }
}

// Two entities share one link. It has each fact between them once, with the last part that stated it.
function addLink(source, target, fact) {
  const link = source.links.get(target.id) ?? { source: source.id, target: target.id, facts: new Map(), weight: 0 };
  if (fact) {
    const key = `${source.id} ${fact.label}`;
    const known = link.facts.get(key);
    if (!known || byTime(fact.part, known.part) < 0) {
      link.facts.set(key, { ...fact, source: source.id, target: target.id });
    }
  }
  link.weight += fact ? 2 : 0.5;
  source.links.set(target.id, link);
  target.links.set(source.id, link);
}

// A link's facts, the latest first.
function factsOf(link) {
  return [...link.facts.values()].sort((a, b) => byTime(a.part, b.part));
}

// Where a link has several facts, each says when it was stated: the year, if that tells them apart.
function factLabel(fact, facts, room = 40) {
  const label = fact.label.replaceAll("_", " ");
  const dates = new Set(facts.filter((each) => !each.implied).map((each) => each.part.date));
  const years = new Set([...dates].map((date) => date.slice(0, 4)));
  if (dates.size < 2 || fact.implied) return shorten(label, room);
  const when = years.size === dates.size ? fact.part.date.slice(0, 4) : fact.part.date;
  return `${shorten(label, room - when.length - 3)} (${when})`;
}

function neighbours(graph, entity) {
  const pull = (other) => other.importance * Math.sqrt(entity.links.get(other.id).weight);
  return [...entity.links.keys()].map((id) => graph.entities.get(id)).sort((a, b) => pull(b) - pull(a));
}
