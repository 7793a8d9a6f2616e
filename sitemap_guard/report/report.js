"use strict";
// This script draws, searches and prints the report's lists. html_lists.py writes their data.
const [{ texts, labels, origin, openRows }, ...listData] = JSON.parse(
  document.getElementById("data").textContent,
);
const LINK = "\t"; // It stands on both sides of each link in a cell.
const OWN_PATH = "\n";
const HOME = "\r";
const ROWS_PER_CLICK = 200;
const OPEN_RESULTS = 20;

const searched = document.getElementById("searched");
const searchBox = document.querySelector("#search input");
const searchStatus = document.querySelector("#search output");

// Undo the abbreviations that keep the file small.
function expanded(compactRows) {
  let previous = [];
  return compactRows.map(([address, ...cells]) => {
    previous = cells.map((cell, number) => (cell === 0 ? previous[number] : cell));
    const path = address.replace(/^[\r\t/]+|[\r\t/]+$/g, "");
    return [address, ...previous.map((cell) => cell.split(OWN_PATH).join(path))].map((cell) =>
      cell.split(HOME).join(`${LINK}${origin}/`),
    );
  });
}

const lists = listData.map(({ name, total, rows }) => {
  const container = document.querySelector(`[data-list="${name}"]`);
  const article = container.closest("article");
  const title = `${name} ${article.querySelector("h3 span").textContent}`;
  const all = expanded(rows);
  return { container, article, title, total, rows: all, matches: all, shown: openRows };
});

function filledIn(text, values) {
  const language = document.documentElement.lang;
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(language));
}

function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function withLinks(cell) {
  const link = (href) => element("a", [href], { href, target: "_blank" });
  return cell.split(LINK).map((part, number) => (number % 2 ? link(part) : part));
}

function rowElement([address, ...cells]) {
  const row = element("li", [element("b", withLinks(address))]);
  cells.forEach((cell, number) => {
    const label = labels[number + 1] ? [element("i", [labels[number + 1]]), " "] : [];
    if (cell) row.append(" ", element("span", [...label, ...withLinks(cell)]));
  });
  return row;
}

function draw(list, length = list.shown) {
  const { container, rows, matches, total } = list;
  container.replaceChildren(element("ul", matches.slice(0, length).map(rowElement)));
  if (matches.length > length) {
    const label = filledIn(texts.more, { count: matches.length - length });
    container.append(element("button", [label], { onclick: () => showMore(list) }));
  }
  if (rows.length < total) {
    const note = filledIn(texts.cut, { count: rows.length, total });
    container.append(element("p", [note], { className: "rest" }));
  }
}

function showMore(list) {
  const firstNew = list.shown;
  list.shown += ROWS_PER_CLICK;
  draw(list);
  // The button is gone, so the keyboard goes on from the first of the new rows.
  const row = list.container.querySelectorAll("li")[firstNew];
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}

function decoded(escapes) {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}

// People type е for ё and any apostrophe or none, and an address bar gives an encoded address.
function comparable(text) {
  const lower = text.replace(/(%[0-9a-f]{2})+/gi, decoded).normalize().toLowerCase();
  return lower.replace(/ё/g, "е").replace(/['`´ʹʻʼʽ‘’′]/g, "");
}

function searchWords() {
  let typed = searchBox.value;
  if (/[^ -~]/.test(origin)) typed = typed.replace(new URL(origin).origin, origin); // Punycode
  return comparable(typed).split(/\s+/).filter(Boolean);
}

function search() {
  const words = searchWords();
  const isSearching = words.length > 0;
  for (const list of lists) {
    list.searchTexts ??= list.rows.map((row) => comparable(`${list.title} ${row.join(" ")}`));
    list.matches = list.rows.filter((_, number) =>
      words.every((word) => list.searchTexts[number].includes(word)),
    );
    list.shown = isSearching ? OPEN_RESULTS : openRows;
    list.article.hidden = isSearching && list.matches.length === 0;
    draw(list);
  }
  for (const section of searched.querySelectorAll("section")) {
    section.hidden = isSearching && !section.querySelector("article:not([hidden])");
  }
  document.body.classList.toggle("searching", isSearching);
  searchStatus.value = isSearching ? tally() : "";
  if (isSearching) searched.scrollIntoView();
}

function tally() {
  const sum = (count) => lists.reduce((total, list) => total + count(list), 0);
  const found = filledIn(texts.found, { count: sum((list) => list.matches.length) });
  const missing = sum((list) => list.total - list.rows.length);
  return missing ? `${found} ${filledIn(texts.unsearched, { count: missing })}` : found;
}

let foldedBeforePrinting = [];

addEventListener("beforeprint", () => {
  foldedBeforePrinting = document.querySelectorAll("details:not([open])");
  for (const fold of foldedBeforePrinting) fold.open = true;
  for (const list of lists) draw(list, Infinity);
});
addEventListener("afterprint", () => {
  for (const fold of foldedBeforePrinting) fold.open = false;
  for (const list of lists) draw(list);
});

for (const list of lists) draw(list);
document.getElementById("search").hidden = lists.length === 0;
searchBox.addEventListener("input", search);
// A link on the first screen may lead to something that the search has hidden.
document.querySelector("header").addEventListener("click", (event) => {
  if (!event.target.matches("a[href^='#']")) return;
  searchBox.value = "";
  search();
});
