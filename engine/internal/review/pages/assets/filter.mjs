const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const count = /** @type {HTMLElement} */ (document.getElementById("count"));
const filters = [...document.querySelectorAll("select")];
const tasks = [...document.querySelectorAll("tr")]
  .filter((row) => row.dataset.facets)
  .map((row) => ({
    row,
    text: (row.textContent ?? "").toLowerCase(),
    /** @type {Record<string, string[] | null>} */
    facets: JSON.parse(row.dataset.facets ?? "{}"),
  }));

function update() {
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = filters.filter((filter) => filter.selectedIndex > 0);
  let shown = 0;
  for (const { row, text, facets } of tasks) {
    const fits = chosen.every((filter) => facets[filter.name]?.includes(filter.value));
    row.hidden = !fits || !words.every((word) => text.includes(word));
    shown += row.hidden ? 0 : 1;
  }
  count.textContent = `${shown} of ${tasks.length} tasks`;
}

document.addEventListener("input", update);
update();
