// The search box: whole words and their beginnings, whatever the case, accents and punctuation.
"use strict";

// Scripts that put no spaces between words. There, any stretch of text can be a word.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\u30fc";
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])`;
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const WORD = new RegExp(`[${UNSPACED}]+|${LETTER}+`, "gu");

function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

// A pattern for each word. A word holds only letters and digits, so it needs no escaping.
function patternsOf(text) {
  const words = [...new Set(fold(text).match(WORD))];
  return words.map((word) => new RegExp(IS_UNSPACED.test(word) ? word : `(?<!${LETTER})${word}`, "gu"));
}

// Ids, keys and sources are often generated, and alike. They match only in full, or by a file's name.
function isCalled(name, whole) {
  const folded = fold(name ?? "");
  const file = folded.split(/[\\/]/).at(-1);
  return Boolean(name) && [folded, file, file.replace(/\.\w+$/, "")].includes(whole);
}

function isNamed(part, whole) {
  return [part.id, part.key, part.source].some((name) => isCalled(name, whole));
}

// The entities and parts that hold every word, whether they are drawn or not.
function findText(graph, text) {
  const patterns = patternsOf(text);
  const whole = fold(text);
  const holds = (item, fields) => {
    item.folded ??= fold(fields.filter(Boolean).join("\n"));
    return patterns.length > 0 && patterns.every((pattern) => item.folded.search(pattern) >= 0);
  };
  return {
    patterns,
    whole,
    entities: graph.ranked.filter((entity) => holds(entity, [entity.name, ...(entity.also ?? [])])),
    parts: graph.parts.filter((part) => holds(part, [part.text, part.speaker]) || isNamed(part, whole)),
  };
}

// The text as strings, and a <mark> for each stretch that a pattern finds.
function marked(text, patterns = []) {
  if (!patterns.length) return [text];
  const characters = [...text];
  const pieces = characters.map(fold);
  const origins = pieces.flatMap((piece, place) => Array(piece.length).fill(place));
  const found = new Set();
  for (const pattern of patterns) {
    for (const match of pieces.join("").matchAll(pattern)) {
      origins.slice(match.index, match.index + match[0].length).forEach((place) => found.add(place));
    }
  }
  const runs = [];
  characters.forEach((character, place) => {
    const isFound = found.has(place) || (pieces[place] === "" && runs.at(-1)?.isFound === true);
    if (runs.at(-1)?.isFound !== isFound) runs.push({ isFound, text: "" });
    runs.at(-1).text += character;
  });
  return runs.map((run) => (run.isFound ? element("mark", {}, run.text) : run.text));
}
