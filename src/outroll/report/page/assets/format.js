// Numbers as filters.py spells them. NaN and null are undefined figures.

const UNDEFINED = "–";
const numberFormat = (options) =>
  new Intl.NumberFormat("en-US", { roundingMode: "halfEven", ...options }).format;
const fixed = (digits) =>
  numberFormat({ minimumFractionDigits: digits, maximumFractionDigits: digits });
const significant = (digits) => numberFormat({ maximumSignificantDigits: digits });
const [noDecimals, oneDecimal, twoDecimals, threeDecimals] = [0, 1, 2, 3].map(fixed);
const [twoDigits, threeDigits] = [2, 3].map(significant);
const withMinus = (text) => text.replaceAll("-", "−");

function percent(share) {
  if (!Number.isFinite(share)) return UNDEFINED;
  if (share > 0 && share < 0.001) return share < 1e-6 ? "<0.0001%" : `${twoDigits(share * 100)}%`;
  return share >= 0.9995 && share < 1 - 1e-12 ? ">99.9%" : `${oneDecimal(share * 100)}%`;
}

function decimal(value) {
  if (!Number.isFinite(value)) return UNDEFINED;
  const size = Math.abs(value);
  if (size < 1e-12) return "0.000";
  return withMinus(size < 1e-3 || size >= 1e6 ? value.toExponential(1) : threeDecimals(value));
}

function amount(value) {
  if (value >= 1000 || Math.abs(value - Math.round(value)) <= 1e-9 * value) return noDecimals(value);
  return value >= 10 ? oneDecimal(value) : threeDigits(value);
}

function money(value, signed = false) {
  if (!Number.isFinite(value)) return UNDEFINED;
  const size = Math.abs(value);
  const sign = value < 0 ? "−" : signed && value > 0 ? "+" : "";
  const hasCents = payload.currency && size >= 0.1 && !Number.isInteger(size);
  // Without the joiner a line may break between the sign and the currency.
  const lead = sign && payload.currency ? `${sign}\u2060${payload.currency}` : sign + payload.currency;
  return lead + (size >= 100 ? noDecimals : hasCents ? twoDecimals : threeDigits)(size);
}

// By the number of digits. Making a format takes far longer than using it.
const floorFormats = [];

function roundedDown(value, digits) {
  floorFormats[digits] ??= numberFormat({ maximumSignificantDigits: digits, roundingMode: "floor", useGrouping: false });
  return Number(floorFormats[digits](value));
}

function shortNumber(value) {
  const exact = String(value);
  return exact.length <= 8 ? exact : `≈${Number(value.toPrecision(4))}`;
}

const metricFormat = (key) => ({ decimal, percent })[payload.formats[key]];

function intervalText(ends, format) {
  return ends && ends[0] !== null ? `${format(ends[0])} to ${format(ends[1])}` : "";
}
