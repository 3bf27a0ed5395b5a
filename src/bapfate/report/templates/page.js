// The page is whole without this script, which adds its own controls for sorting and filtering.
"use strict";

const isMissing = (cell) => ["", "–"].includes(cell.textContent);
const compare = (a, b) =>
  a.dataset.rank ? a.dataset.rank - b.dataset.rank : a.textContent.localeCompare(b.textContent, "en", { numeric: true });

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : header.classList.contains("n");
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const cellOf = (row) => row.cells[column];
      const order = (a, b) =>
        isMissing(cellOf(a)) - isMissing(cellOf(b)) || (descending ? -1 : 1) * compare(cellOf(a), cellOf(b));
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(order));
    });
  });
}

// "PM₁₀" is "pm10", "B[a]P" is "bap" and "Kraków" is "krakow", as people type them.
function wordsOf(text) {
  const plain = text.normalize("NFKD").toLowerCase().replaceAll("ł", "l").replace(/[\p{M}[\]]/gu, "");
  return plain.match(/[\p{L}\p{N}]+(?:\.\p{N}+)?/gu) ?? [];
}

function makeFilterable(table) {
  const rows = [...table.tBodies[0].rows];
  const words = rows.map((row) => wordsOf([...row.cells].map((cell) => cell.textContent).join(" ")));
  const known = new Set(words.flat());
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Keep rows with these words",
    ariaLabel: "Filter the table",
  });
  const count = document.createElement("output");
  const line = Object.assign(document.createElement("p"), { className: "filter" });
  line.append(input, count);
  table.parentElement.before(line);
  input.addEventListener("input", () => {
    // A word that the table holds must match whole; any other may be the start of one.
    const tests = wordsOf(input.value).map((typed) =>
      known.has(typed) ? (word) => word === typed : (word) => word.startsWith(typed),
    );
    rows.forEach((row, place) => (row.hidden = !tests.every((test) => words[place].some(test))));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
}

document.querySelectorAll("[data-sortable] table").forEach(makeSortable);
document.querySelectorAll("[data-filterable] table").forEach(makeFilterable);

// For browsers whose print styles cannot unfold details.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
