// Numbers as messages/numbers.py spells them. NaN and null are undefined figures.

const UNDEFINED = "–";
const numberFormat = (options) =>
  new Intl.NumberFormat("en-US", { roundingMode: "halfEven", ...options }).format;
const withMinus = (text) => text.replaceAll("-", "−");
// Intl would round the shortest spelling of a number. Python rounds the number itself.
const rounding = (options) => {
  const format = numberFormat(options);
  return (value) => format(value.toPrecision(40));
};
const fixed = (digits, useGrouping = true) =>
  rounding({ minimumFractionDigits: digits, maximumFractionDigits: digits, useGrouping });
const significant = (digits) => rounding({ maximumSignificantDigits: digits, useGrouping: false });
const [noDecimals, oneDecimal, twoDecimals] = [0, 1, 2].map((digits) => fixed(digits));
const [twoDigits, threeDigits, fourDigits] = [2, 3, 4].map(significant);
const DECIMALS = [3, 4, 5, 6].map((digits) => fixed(digits, false));

/** An exponent has at least two digits. */
const scientific = (value, digits) => value.toExponential(digits).replace(/(?<=e[+-])\d$/, "0$&");

function exactNumber(value) {
  const size = Math.abs(value);
  return size && (size < 1e-4 || size >= 1e16) ? scientific(value) : String(value);
}

function shortNumber(value) {
  const exact = exactNumber(value);
  return exact.length <= 8 ? exact : `≈${exactNumber(Number(fourDigits(value)))}`;
}

function percent(share) {
  if (!Number.isFinite(share)) return UNDEFINED;
  if (share > 0 && share < 0.001) return share < 1e-6 ? "<0.0001%" : `${twoDigits(share * 100)}%`;
  return share >= 0.9995 && share < 1 - 1e-12 ? ">99.9%" : `${oneDecimal(share * 100)}%`;
}

function decimal(value) {
  if (!Number.isFinite(value)) return UNDEFINED;
  const size = Math.abs(value);
  // What is left of a difference that should be 0.
  if (size < 1e-12) return "0.000";
  if (size < 1e-6 || size >= 1e6) return withMinus(scientific(value, 1));
  return withMinus(DECIMALS.find((format) => Number(format(size)))(value));
}

const smallAmount = (size) => exactNumber(Number(threeDigits(size)));

function amount(value) {
  if (value >= 1000 || Math.abs(value - Math.round(value)) <= 1e-9 * value) return noDecimals(value);
  return value >= 10 ? oneDecimal(value) : smallAmount(value);
}

function money(value, signed = false) {
  if (!Number.isFinite(value)) return UNDEFINED;
  const size = Math.abs(value);
  const sign = value < 0 ? "−" : signed && value > 0 ? "+" : "";
  const hasCents = payload.currency && size >= 0.1 && !Number.isInteger(size);
  // Without the joiner a line may break between the sign and the currency.
  const lead = sign && payload.currency ? `${sign}\u2060${payload.currency}` : sign + payload.currency;
  return lead + (size >= 100 ? noDecimals : hasCents ? twoDecimals : smallAmount)(size);
}

// By the number of digits. Making a format takes far longer than using it.
const floorFormats = [];

function roundedDown(value, digits) {
  floorFormats[digits] ??= numberFormat({ maximumSignificantDigits: digits, roundingMode: "floor", useGrouping: false });
  return Number(floorFormats[digits](value));
}

const metricFormat = (key) => ({ decimal, percent })[payload.formats[key]];

function intervalText(ends, format) {
  return ends && ends[0] !== null ? `${format(ends[0])} to ${format(ends[1])}` : "";
}
