// Starts the table and the view, of those that the page has.

const table = byId("findings") && new FindingsTable();

if (byId("view")) {
  startViewer(table).catch((error) => {
    byId("view").remove();
    if (!(error instanceof NoWebGL)) byId("no-view").textContent = `The 3D view failed: ${error}`;
    byId("no-view").hidden = false;
  });
}
