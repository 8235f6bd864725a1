// Each group's rates at the slider, or at the nearest threshold where all groups' counts are exact.

let groupCells = [];

function prepareGroups(model) {
  groupCells = findAll("[data-group]", ofModel("#groups", model)).map((row) =>
    findAll("[data-rate]", row).map((cell) => {
      const [value, interval] = [make("span"), make("small")];
      cell.replaceChildren(value, interval);
      return { key: cell.dataset.rate, value, interval };
    }),
  );
}

function showGroups({ model, threshold, matrix, isOwn }) {
  const { thresholds, members } = model.groups;
  const place = nearestPlace(thresholds, threshold);
  const why = thresholds[place] === threshold ? "" : ", the nearest with exact counts for each group";
  setText(find("#group-threshold"), `At threshold ${shortNumber(thresholds[place])}${why}.`);
  members.forEach((member, row) => {
    const metrics = metricsOf(restated(matrixAt(member, place), payload.prevalence, matrix));
    for (const { key, value, interval } of groupCells[row]) {
      setText(value, percent(metrics[key]));
      setText(interval, isOwn ? intervalText(member.intervals[key], percent) : "");
    }
  });
}

if (find("#groups")) {
  onModel(prepareGroups);
  onPoint(showGroups, "#groups");
}
