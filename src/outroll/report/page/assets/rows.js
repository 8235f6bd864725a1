// The sample of scored rows, with what the threshold predicts for each.

const FIXED_COLUMNS = 5;
const className = (isPositive) => payload.classes[isPositive ? 0 : 1];
const textCell = (text, style = "") => make("td", { className: `text ${style}` }, text);
// Rounded down, so that a score never seems to reach a threshold that it misses.
const scoreText = numberFormat({ maximumSignificantDigits: 4, roundingMode: "floor" });
let shownRows = [];

function showRows({ rows }) {
  shownRows = rows.map((row) => ({ row, predicted: textCell(""), mark: textCell("", "mark") }));
  for (const box of findAll("[data-rows]")) {
    const header = find("thead tr", box);
    const names = rows[0].features.map(([name]) => make("th", { className: "text", scope: "col" }, name));
    header.replaceChildren(...[...header.cells].slice(0, FIXED_COLUMNS), ...names);
    const own = shownRows.filter(({ row }) => row.reason === box.dataset.rows);
    const lines = own.map(({ row, predicted, mark }) =>
      make(
        "tr",
        {},
        make("th", { scope: "row" }, row.id),
        textCell(className(row.isPositive)),
        make("td", { title: String(row.score) }, scoreText(row.score)),
        predicted,
        mark,
        ...row.features.map(([, text]) => textCell(text)),
      ),
    );
    find("tbody", box).replaceChildren(...lines);
  }
}

function showPredictions({ threshold }) {
  for (const { row, predicted, mark } of shownRows) {
    const isFlagged = row.score >= threshold;
    const isRight = isFlagged === row.isPositive;
    setText(predicted, className(isFlagged));
    setText(mark, isRight ? "✓ right" : "✕ wrong");
    mark.classList.toggle("good", isRight);
    mark.classList.toggle("bad", !isRight);
  }
}

function downloadRows() {
  const { model, threshold } = state.point;
  const names = model.rows[0].features.map(([name]) => name);
  const rows = model.rows.map(({ id, reason, isPositive, score, features }) => [
    id,
    reason,
    className(isPositive),
    score,
    threshold,
    className(score >= threshold),
    ...features.map(([, text]) => text),
  ]);
  const header = ["id", "shown_as", "label", "score", "threshold", "predicted", ...names];
  downloadCsv("rows.csv", [header, ...rows]);
}

if (find("#rows")) {
  onModel(showRows);
  onPoint(showPredictions, "#rows");
  find("#download-rows").addEventListener("click", downloadRows);
}
