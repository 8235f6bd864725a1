// The sample of scored rows, with what the threshold predicts for each.

const FIXED_COLUMNS = 5;
const className = (isPositive) => payload.classes[isPositive ? 0 : 1];
const textCell = (text, style = "") => make("td", { className: `text ${style}` }, text);
const allDigits = numberFormat({ maximumSignificantDigits: 17 });
const MIRRORED_REASONS = { "highest negative": "lowest negative", "lowest positive": "highest positive", sample: "sample" };
let shownRows = [];

/** With as many digits as it takes to show on which side of the threshold the score lies. */
function scoreText(model, score, threshold) {
  let digits = 4;
  while (score >= threshold && roundedDown(score, digits) < threshold) digits += 1;
  return allDigits(asGiven(model, roundedDown(score, digits)));
}

/** A row that was picked as a mistake is none where the threshold gets it right. */
const isListed = (row, threshold) => row.reason === "sample" || row.score >= threshold !== row.isPositive;

function showRows(model) {
  const { rows } = model;
  shownRows = rows.map((row) => ({
    row,
    line: make("tr"),
    score: make("td", { title: String(asGiven(model, row.score)) }),
    predicted: textCell(""),
    mark: textCell("", "mark"),
  }));
  for (const box of findAll("[data-rows]")) {
    const header = find("thead tr", box);
    const names = rows[0].features.map(([name]) => make("th", { className: "text", scope: "col" }, name));
    header.replaceChildren(...[...header.cells].slice(0, FIXED_COLUMNS), ...names);
    const own = shownRows.filter(({ row }) => row.reason === box.dataset.rows);
    for (const { row, line, score, predicted, mark } of own) {
      const features = row.features.map(([, text]) => textCell(text));
      const name = make("th", { scope: "row" }, row.id);
      line.append(name, textCell(className(row.isPositive)), score, predicted, mark, ...features);
    }
    find("tbody", box).replaceChildren(...own.map(({ line }) => line));
  }
}

function showPredictions({ model, threshold }) {
  for (const { row, line, score, predicted, mark } of shownRows) {
    setShown(line, isListed(row, threshold));
    setText(score, scoreText(model, row.score, threshold));
    const isFlagged = row.score >= threshold;
    const isRight = isFlagged === row.isPositive;
    setText(predicted, className(isFlagged));
    setText(mark, isRight ? "✓ right" : "✕ wrong");
    mark.classList.toggle("good", isRight);
    mark.classList.toggle("bad", !isRight);
  }
  for (const box of findAll("[data-rows]")) {
    const hasAny = find("tbody tr:not([hidden])", box) !== null;
    setShown(find(".scroll", box), hasAny);
    setShown(find(".note", box), !hasAny);
  }
}

function downloadRows() {
  const { model, threshold } = state.point;
  const names = model.rows[0].features.map(([name]) => name);
  const listed = model.rows.filter((row) => isListed(row, threshold));
  const rows = listed.map(({ id, reason, isPositive, score, features }) => [
    id,
    model.isLower ? MIRRORED_REASONS[reason] : reason,
    className(isPositive),
    asGiven(model, score),
    asGiven(model, threshold),
    className(score >= threshold),
    ...features.map(([, text]) => text),
  ]);
  const header = ["id", "shown_as", "label", "score", "threshold", "predicted", ...names];
  downloadCsv(fileName("rows", model), [header, ...rows]);
}

if (find("#rows")) {
  onModel(showRows);
  onPoint(showPredictions, "#rows");
  find("#download-rows").addEventListener("click", downloadRows);
}
