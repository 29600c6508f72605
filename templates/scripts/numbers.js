// Reads numbers as people type them, and writes the few that Python could not know beforehand.

// One number, with the language's own marks, or with the other decimal mark where that cannot be mistaken.
// Gives a number, or the key of a complaint.
function readDigits(text) {
  const [, sign, digits, exponent] = /^([-+]?)([\d.,'’]+)(e[-+]?\d+)?$/i.exec(text) ?? [];
  if (!digits) return "not_a_number";
  const [whole, ...fractions] = digits.split(language.decimalMark);
  const [first, ...groups] = whole.split(language.groupMark);
  const looksGrouped = (parts) => /^[1-9]\d{0,2}(_\d{2,3})*_\d{3}$/.test(parts.join("_"));
  let plain = digits.replace(",", ".");
  if (looksGrouped([first, ...groups])) plain = [first + groups.join(""), ...fractions].join(".");
  else if (!fractions.length && looksGrouped(digits.split(/[.,]/))) return "unclear_number";
  const value = Number(sign + plain + (exponent ?? ""));
  return Number.isFinite(value) ? value : "not_a_number";
}

// Also 1/5, 1:5, 20% and an amount with its currency. Gives {value, isPercent} or {complaint}.
function readNumber(typed) {
  const withoutCurrency = language.currency ? typed.replace(language.currency, "") : typed;
  const text = withoutCurrency
    .normalize("NFKC")
    .replace(/(\d)\s(?=\d{3}\b)/g, "$1")
    .replace(/[−–]/g, "-");
  const isPercent = text.includes("%");
  const parts = text
    .replace(/^\s*%|%\s*$/, "")
    .split(/[/:⁄÷]/)
    .map((part) => readDigits(part.trim()));
  const complaint = parts.find((part) => typeof part === "string");
  const value = parts[0] / (parts[1] ?? 1);
  if (complaint || parts.length > 2 || !Number.isFinite(value)) return { complaint: complaint ?? "not_a_number" };
  return { value: isPercent ? Number((value / 100).toPrecision(15)) : value, isPercent };
}

const grouping = new Intl.NumberFormat(document.documentElement.lang, {
  useGrouping: "always",
  numberingSystem: "latn",
});

function writeFixed(value, places) {
  const [whole, fraction] = Math.abs(value).toFixed(places).split(".");
  const parts = grouping.formatToParts(whole).map((part) => (part.type === "group" ? language.groupMark : part.value));
  return parts.join("") + (fraction ? language.decimalMark + fraction : "");
}

const writeExact = (value) => String(Number(value.toPrecision(12))).replace(".", language.decimalMark);
const writePercent = (share) => language.percent.replace("{}", writeExact(100 * share));

// As `Formats.money` writes an amount without a range.
function writeMoney(value) {
  const size = Math.abs(value) < 1e-9 ? 0 : Math.abs(value);
  const places = size >= 100 || !size ? 0 : Math.max(2, 1 - Math.floor(Math.log10(size)));
  const [before, after] = language.currencyAffixes;
  const digits = writeFixed(size, Number.isInteger(Number(size.toFixed(places))) ? 0 : places);
  return `${size && value < 0 ? "−" : ""}${before}${digits}${after}`;
}
