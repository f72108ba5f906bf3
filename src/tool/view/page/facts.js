// The heading and the tables. All texts of the run go in as text, and never as HTML.

function fillTable(name, rows) {
  byId(name).hidden = rows.length === 0;
  for (const [head, text, className] of rows) {
    const row = byId(name).querySelector("table").insertRow();
    row.append(Object.assign(document.createElement("th"), { textContent: head, scope: "row" }));
    if (text !== undefined) Object.assign(row.insertCell(), { textContent: text, className: className ?? "" });
  }
}

function showFacts() {
  document.title = `${run.model || "Halogen"}: ${run.path}`;
  byId("model").textContent = run.model || "Halogen";
  byId("path").textContent = run.path;
  byId("running").hidden = !run.running;
  for (const name of ["parameters", "changes", "settings", "notes"]) fillTable(name, run.tables[name] ?? []);
  fillTable(
    "checkpoints",
    run.tables.checkpoints.map(([file, problem]) =>
      problem ? [file, `✗ ${problem}`, "bad"] : [file, "✓ verifies", "good"],
    ),
  );
  byId("thinned").hidden = run.thinned.length === 0;
  for (const textContent of run.thinned)
    byId("thinned").querySelector("ul").append(Object.assign(document.createElement("li"), { textContent }));
}

