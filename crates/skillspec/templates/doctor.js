// Sorts and filters the table of skills. The page reads the same without it.

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const table = /** @type {HTMLTableElement} */ (document.getElementById("skills"));
const headers = [...table.rows[0].cells];
const rows = [...table.tBodies[0].rows];

function filter() {
  const chosen = new FormData(form);
  const [text, level, severity, rule] = ["text", "level", "severity", "rule"].map((name) =>
    String(chosen.get(name)).trim().toLowerCase(),
  );
  for (const row of rows) {
    row.hidden = !(
      (!text || row.cells[1].textContent?.toLowerCase().includes(text)) &&
      (!level || row.dataset.level === level) &&
      (!severity || row.querySelector(`.${severity}`)) &&
      (!rule || row.dataset.rules?.split(" ").includes(rule))
    );
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

/** @param {HTMLTableCellElement} header */
function sort(header) {
  const isNumber = header.classList.contains("n");
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @param {HTMLTableRowElement} row */
  const key = (row) => {
    const cell = row.cells[header.cellIndex];
    return cell.dataset.key ?? cell.textContent ?? "";
  };
  rows.sort((a, b) => compare(key(a), key(b)) * (descending ? -1 : 1));
  for (const row of rows) table.tBodies[0].append(row);
}

for (const header of headers) header.addEventListener("click", () => sort(header));
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
