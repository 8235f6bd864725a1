// Each group's rates at the slider, or at the nearest threshold where all groups' counts are exact.

function showGroups({ model, threshold, matrix }) {
  const { thresholds, members } = model.groups;
  const place = nearestPlace(thresholds, threshold);
  const why = thresholds[place] === threshold ? "" : ", the nearest with exact counts for each group";
  setText(find("#group-threshold"), `At threshold ${thresholdText(model, thresholds[place])}${why}.`);
  const table = find("table", ofModel("#groups", model));
  for (const row of table.tBodies[0].rows) {
    const member = members[row.dataset.group];
    const counts = matrixAt(member, place);
    const metrics = metricsOf(restated(counts, payload.prevalence, matrix));
    const intervals = thresholds[place] === model.threshold ? member.intervals : wilsonIntervals(model, counts);
    for (const cell of findAll("[data-rate]", row)) {
      const key = cell.dataset.rate;
      cell.dataset.value = metrics[key];
      setText(cell.firstElementChild, percent(metrics[key]));
      setText(cell.lastElementChild, intervalText(intervals[key], percent));
    }
  }
  sortRows(table);
}

if (find("#groups")) {
  for (const table of findAll("#group-rates table")) offerSorting(table);
  onPoint(showGroups, "#groups");
}
