"use strict";
const search = document.getElementById("search");
const filter = document.getElementById("filter");
const summary = document.querySelector("output");
const overview = document.querySelector("nav");

// An address bar gives an encoded URL, and the page shows decoded ones.
function comparable(text) {
  const decoded = text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    try {
      return decodeURI(escapes);
    } catch {
      return escapes;
    }
  });
  return decoded.normalize().toLowerCase();
}

let rules;

function readRules() {
  return Array.from(document.querySelectorAll("article"), (article) => {
    const title = `${article.id} ${article.querySelector("h3 span + span").textContent}`;
    const rows = Array.from(article.querySelectorAll(".row"), (element) => {
      const parts = Array.from(element.querySelectorAll("h4, p, dd"), (part) => part.textContent);
      return { element, text: comparable([title, ...parts].join(" ")) };
    });
    return { article, rows, fold: article.querySelector("details") };
  });
}

function applyFilter() {
  rules ??= readRules();
  const words = comparable(filter.value).split(/\s+/).filter(Boolean);
  const isFiltered = words.length > 0;
  let shown = 0;
  let listed = 0;
  for (const { article, rows, fold } of rules) {
    let matches = 0;
    for (const { element, text } of rows) {
      element.hidden = !words.every((word) => text.includes(word));
      if (!element.hidden) matches += 1;
    }
    article.hidden = isFiltered && matches === 0;
    if (fold) fold.open = isFiltered;
    shown += matches;
    listed += rows.length;
  }
  document.body.classList.toggle("filtered", isFiltered);
  summary.value = isFiltered ? tally(shown, listed, Number(search.dataset.total)) : "";
}

function tally(shown, listed, total) {
  const [part, whole, rest] = [shown, listed, total - listed].map((n) => n.toLocaleString("en"));
  const unlisted = listed < total ? ` Not on this page, and so not searched: ${rest}.` : "";
  return `Showing ${part} of ${whole}.${unlisted}`;
}

if (filter) {
  search.hidden = false;
  filter.addEventListener("input", applyFilter);
  overview?.addEventListener("click", () => {
    filter.value = "";
    applyFilter();
  });
}
