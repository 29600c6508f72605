// Sorts a table by any column, and searches a long one.
const SEARCH_FROM_ROWS = 13;
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

// The number that a cell leads with, as it is shown; else its text; null for a dash or nothing.
function sortKey(cell) {
  if (cell?.dataset.value) return Number(cell.dataset.value);
  const text = cell?.textContent.trim() ?? "";
  const isName = cell?.matches("th") || (cell?.matches(".words") && !one(".bar", cell));
  const [digits] = /\d(?:[\d.,'’]|\s(?=\d{3}))*(?:e[-+]\d+)?/.exec(cell?.firstChild?.textContent ?? "") ?? [];
  const value = digits && !isName ? readNumber(digits).value : undefined;
  if (value !== undefined) return /^[−-]/.test(text) ? -value : value;
  return /^–?$/.test(text) ? null : text;
}

function compareKeys(first, second, direction) {
  if (first === null || second === null) return (first === null) - (second === null);
  const areNumbers = typeof first === "number" && typeof second === "number";
  return direction * (areNumbers ? first - second : collator.compare(first, second));
}

function makeSortable(table, rows) {
  const headers = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  for (const [column, header] of headers.entries()) {
    if (!header.textContent.trim()) continue;
    const button = element("button", { type: "button" });
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      // Up, down, and back to the report's own order.
      const order = { null: "ascending", ascending: "descending" }[header.getAttribute("aria-sort")];
      for (const each of headers) each.removeAttribute("aria-sort");
      const keys = new Map(rows.map((row) => [row, sortKey(row.cells[column])]));
      const byKey = (first, second) => compareKeys(keys.get(first), keys.get(second), order === "ascending" ? 1 : -1);
      if (order) header.setAttribute("aria-sort", order);
      table.tBodies[0].append(...(order ? [...rows].sort(byKey) : rows));
    });
  }
}

function makeSearchable(table, rows) {
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const [line, label] = [element("p", { class: "search" }), element("label", {}, `${language.words.search} `)];
  const [box, count] = [element("input", { type: "search" }), element("span", { role: "status" })];
  const wordsOf = (row) =>
    folded(
      all("th, .words", row)
        .map((cell) => `${cell.title} ${cell.textContent}`)
        .join(" "),
    );
  label.append(box);
  line.append(label, " ", count);
  const frame = table.closest(".scroll") ?? table;
  frame.before(line);
  frame.classList.add("tall");
  box.addEventListener("input", () => {
    for (const row of rows) row.hidden = !wordsOf(row).includes(folded(box.value.trim()));
    const shown = [rows.filter((row) => !row.hidden).length, rows.length].map((number) => writeFixed(number, 0));
    count.textContent = box.value ? `${language.words.rows_shown} ${shown.join(" / ")}` : "";
    line.classList.toggle("in-use", box.value !== "");
  });
}

for (const table of all("table.sortable")) {
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  if (table.tHead && rows.length > 2) makeSortable(table, rows);
  if (rows.length >= SEARCH_FROM_ROWS) makeSearchable(table, rows);
}
