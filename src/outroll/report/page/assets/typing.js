// Numbers as people type them: -8,5 and 2.000,00 and −8. A browser's own number field drops the
// characters that its language does not expect, and so turns -8,5 into -85.

const NOTATIONS = [
  /^(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?$/,
  /^(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d*))?$/,
];

/** Every finite number that the text can mean: with a decimal point, or with a decimal comma. */
function readingsOf(text) {
  const plain = text.trim().replace(/[−‐-—]/g, "-");
  const [, sign, digits = "", exponent = ""] = /^([+-]?)\s*([\d.,][\d.,\s'’]*)(e[+-]?\d+)?$/i.exec(plain) ?? [];
  if (!/\d/.test(digits)) return [];
  const readings = NOTATIONS.flatMap((notation) => {
    const [, whole, fraction = ""] = notation.exec(digits) ?? [];
    return whole === undefined ? [] : Number(`${sign}0${whole.replace(/\D/g, "")}.${fraction}0${exponent}`);
  });
  return [...new Set(readings)].filter(Number.isFinite);
}

/** A number's digits, in a way that has only one reading. */
const plainDigits = (value) => (readingsOf(String(value)).length === 1 ? String(value) : `${value}0`);

/** `{ value }` if there is one reading, else `{ problem }`. */
function theNumber(text, readings) {
  if (readings.length === 1) return { value: readings[0] };
  if (!readings.length) return { problem: `“${text}” is not a number.` };
  const [small, large] = readings.sort((a, b) => Math.abs(a) - Math.abs(b));
  return { problem: `“${text}” can mean ${large} or ${small}. Write ${large} or ${plainDigits(small)}.` };
}
