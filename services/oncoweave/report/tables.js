"use strict";
const collator = new Intl.Collator("en", { numeric: true });

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const number = (text) => Number(text.replace("inf", "Infinity"));
  const compare = header.classList.contains("number") ? (a, b) => number(a) - number(b) || 0 : collator.compare;
  const rows = [...body.rows].map((row) => [row.cells[header.cellIndex].textContent, row]);
  // Empty cells go last in either direction.
  rows.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.append(...rows.map(([, row]) => row));
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function filterBy(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of input.parentNode.querySelectorAll("tbody tr")) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
}

document.addEventListener("click", (event) => {
  const header = event.target.closest("th");
  if (header) sortBy(header);
});
document.addEventListener("input", (event) => filterBy(event.target));

// What is folded away is printed too, unless it would run for pages.
const isShort = (details) => !details.querySelector("details") && details.querySelectorAll("tr").length <= 60;
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("section > details:not([open])")].filter(
    (details) => isShort(details) || details.id === "parameters",
  );
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
