// One chart on the page: a Vega view that fits its box, and whose data sets can be swapped.

const TALLEST_CHART = { roc: 350, profit: 200, overlap: 215, other: 250 };
const BAR_HEIGHT = 25;
// `ast` has Vega interpret its expressions, since the page's security policy forbids eval.
const EMBEDDING = { renderer: "svg", ast: true, actions: false, defaultStyle: false, hover: false, tooltip: false };

function labelWidth(text) {
  const canvas = make("canvas").getContext("2d");
  canvas.font = "12px system-ui, sans-serif";
  return Math.ceil(canvas.measureText(text).width);
}

/** Columns of one length as rows, without those that have an undefined value. */
function rowsOf(parts) {
  return parts.flatMap((columns) => {
    const entries = Object.entries(columns);
    const length = entries.find(([, column]) => Array.isArray(column))?.[1].length ?? 1;
    const rowAt = (_, step) => {
      const row = { step };
      for (const [key, column] of entries) row[key] = Array.isArray(column) ? column[step] : column;
      return row;
    };
    const isDefined = (value) => value !== null && !Number.isNaN(value);
    return Array.from({ length }, rowAt).filter((row) => Object.values(row).every(isDefined));
  });
}

class Chart {
  static all = [];

  /** Resolves when every chart in sight has been redrawn. */
  static drawn() {
    return Promise.all(Chart.all.map((chart) => chart.running));
  }

  static async inside(box) {
    const holder = box.appendChild(make("div", { ariaHidden: true }));
    const { view } = await vegaEmbed(holder, payload.specs[box.dataset.chart], { mode: "vega", ...EMBEDDING });
    return new Chart(box, view, new Marks(holder, view));
  }

  constructor(box, view, marks) {
    this.box = box;
    this.view = view;
    this.marks = marks;
    this.kind = box.dataset.chart;
    const spec = payload.specs[this.kind];
    this.names = [...spec.data.filter((set) => !set.source).map((set) => set.name), ...Marks.sets];
    this.padding = { left: 68, right: 20, top: 10, bottom: 44 };
    this.sets = {};
    this.signals = {};
    this.schedule = whenInSight(box, () => this.draw());
    this.running = Promise.resolve();
    Chart.all.push(this);

    new ResizeObserver(() => box.clientWidth !== this.width && this.fit()).observe(box);
  }

  /** Replace all data sets but those in `kept`. */
  show({ sets, xSpan, ySpan }, kept = []) {
    for (const name of this.names) if (!kept.includes(name)) this.sets[name] = sets[name] ?? [];
    Object.assign(this.signals, { xSpan, ySpan });
    if (this.kind === "importance") {
      this.height = BAR_HEIGHT * sets.bars[0].x.length;
      this.padding.left = 12 + Math.max(...sets.bars[0].text.map(labelWidth));
    }
    if (this.kind === "profit") {
      this.padding.left = 42 + 7 * Math.max(...ySpan.map((end) => money(end).length));
    }
    this.fit();
  }

  move(sets) {
    for (const name of this.names) if (name in sets) this.sets[name] = sets[name];
    this.schedule();
  }

  fit() {
    this.width = this.box.clientWidth;
    if (!this.width) return;
    const shape = payload.shapes[this.kind] ?? 0.66;
    const room = Math.max(this.width - this.padding.left - this.padding.right, 60);
    const tallest = TALLEST_CHART[this.kind] ?? TALLEST_CHART.other;
    const height = this.height ?? Math.round(Math.min(Math.max(room * shape, 200), tallest));
    const width = shape === 1 ? Math.min(height, room) : room;
    Object.assign(this.signals, { width, height, padding: { ...this.padding } });
    this.schedule();
  }

  /** Vega takes one change at a time, so changes gather until the last has been drawn. */
  draw() {
    this.running = this.running.then(async () => {
      const [sets, signals] = [this.sets, this.signals].map(Object.entries);
      [this.sets, this.signals] = [{}, {}];
      let isStale = signals.length > 0;
      for (const [name, parts] of sets) {
        if (Marks.sets.includes(name)) this.marks.show(name, rowsOf(parts));
        else {
          this.view.data(name, rowsOf(parts));
          isStale = true;
        }
      }
      if (!isStale) return;
      for (const [name, value] of signals) this.view.signal(name, value);
      await this.view.runAsync();
      this.marks.fit();
    });
  }
}

const charts = {};
for (const box of findAll("[data-chart]")) charts[box.dataset.chart] = await Chart.inside(box);
