{
  const table = document.querySelector(".overview");
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  const names = new Intl.Collator(undefined, { numeric: true });

  const sort = (head, column) => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const rows = [...body.rows].map((row) => {
      const cell = row.cells[column];
      return { row, key: column ? Number(cell.dataset.value) : cell.textContent };
    });
    // A cell with no figure goes last, whichever the direction.
    const byValue = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    rows.sort((a, b) => (column ? byValue(a.key, b.key) : sign * names.compare(a.key, b.key)));
    body.replaceChildren();
    rows.forEach(({ row }) => body.append(row));
  };

  heads.forEach((head, column) => {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    button.addEventListener("click", () => sort(head, column));
    head.append(button);
  });
}
