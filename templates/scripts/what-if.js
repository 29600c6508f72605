// Turns what the reader asked for into one of the operating points, and into the command that gives it.
// A request has one of `point`, `flagged` and `threshold`, or none for the best point; and any costs that were changed.

const FITS = {
  count: (value) => value >= 0 && Number.isInteger(value),
  share: (value) => value > 0 && value <= 1,
  chance: (value) => value >= 0 && value <= 1,
  score: () => true,
  amount: (value) => value > 0 && value <= 1e15,
  ratio: (value) => value > 0 && value <= 1e15,
};
// An expected value, unlike a cost, may be 0 or less.
const fits = (box, value) => (box.name === "threshold" && box.takes === "amount") || FITS[box.takes](value);

// Gives {value} or {complaint}.
function readBox(data, box, typed) {
  const { value, isPercent, complaint } = readNumber(typed);
  if (complaint) return { complaint };
  if (isPercent && box.name === "flagged" && value >= 0 && value <= 1) {
    return { value: Math.floor(value * data.numbers.flagged.at(-1) + 1e-6) };
  }
  // In German, "1,000" is the number 1; as a count, it was hardly meant so.
  const hasDecimals = box.takes === "count" && typed.includes(language.decimalMark);
  const takesPercent = ["share", "chance", "ratio"].includes(box.takes);
  return fits(box, value) && !hasDecimals && (takesPercent || !isPercent)
    ? { value }
    : { complaint: `needs_${box.takes}` };
}

const hasOwnCosts = (data, request) => data.costBoxes.some(({ name }) => name in request);

// What a flag brings on a positive case, and costs on a negative one.
function payoff(data, request) {
  const costs = Object.fromEntries(data.costBoxes.map(({ name, given }) => [name, request[name] ?? given]));
  if ("cost_ratio" in costs) return { hit: 1, falseAlarm: costs.cost_ratio };
  if ("cost_fp" in costs) return { hit: costs.cost_fn, falseAlarm: costs.cost_fp };
  return { hit: costs.success_rate * costs.case_value - costs.action_cost, falseAlarm: costs.action_cost };
}

// The gain at each point under the reader's own amounts; undefined under the report's.
function ownGains(data, request) {
  if (!hasOwnCosts(data, request) || !data.texts.gain) return undefined;
  const { hit, falseAlarm } = payoff(data, request);
  return data.numbers.tp.map((tp, point) => tp * hit - data.numbers.fp[point] * falseAlarm);
}

// Gives {point}, with a `caveat` where that is not just what was asked for.
function pointFor(data, request) {
  if ("point" in request) return { point: request.point };
  const box = data.boxes.find(({ name }) => name in request);
  if (box) {
    const [numbers, wanted] = [data.numbers[box.name], request[box.name]];
    const isLimit = box.takes === "count" || box.takes === "share";
    const point = isLimit
      ? Math.max(
          numbers.findLastIndex((each) => each <= wanted),
          0,
        )
      : nearest(numbers, wanted);
    if (numbers[point] === wanted || (isLimit && wanted > numbers.at(-1))) return { point };
    return { point, caveat: !isLimit ? "near_threshold" : data.complete ? "no_such_count" : "near_count" };
  }
  if (!hasOwnCosts(data, request)) return { point: data.shown };
  const { hit, falseAlarm } = payoff(data, request);
  if (hit <= 0) return { point: 0 };
  const point = data.costPoints.at(data.costRatios.findIndex((from) => falseAlarm / hit >= from));
  return data.costsExact ? { point } : { point, caveat: "near_costs" };
}

const optionText = (name, value) => `--${name.replaceAll("_", "-")}=${value}`;

// The box whose option sets this what-if, and that option's number. Typed costs set it by themselves.
function decisionFor(data, request, point, pastPeak) {
  const typed = data.boxes.find(({ name }) => name in request);
  if (!typed && !("point" in request)) return {};
  const usable = data.boxes.filter(({ option }) => option);
  // With costs, a capacity stops where the list stops paying, and a threshold does not.
  const keepsTyped = usable.includes(typed) && !(pastPeak && typed !== usable.at(-1));
  // A draw among equal scores has their threshold, which would flag them all.
  const isDraw = data.numbers.threshold[point] === data.numbers.threshold[point + 1];
  const box = keepsTyped ? typed : usable.at(isDraw ? 0 : -1);
  const value = box === typed ? request[box.name] : data.numbers[box.name][point];
  return { box, value: box.takes === "count" ? Math.ceil(value) : value };
}

// Gives its {words}, with a `caveat` where the command may stop short of this point. There is none for an empty list.
function commandFor(data, request, point) {
  const gains = ownGains(data, request) ?? data.numbers.gain;
  const pastPeak = gains !== undefined && point > gains.lastIndexOf(Math.max(...gains));
  const { box, value } = decisionFor(data, request, point, pastPeak);
  const options = { ...data.command.replaceable };
  for (const { name } of data.costBoxes) if (name in request) options[name] = optionText(name, request[name]);
  // A review band that the what-if's own list has swallowed.
  if (data.reviewFrom !== null && data.numbers.reviewed?.[point] === 0) delete options.review_from;
  const parts = [...data.command.start, ...Object.values(options)];
  if (box) {
    if (box.option === "capacity" ? value === 0 : box.option === "min_confidence" && !FITS.share(value)) return {};
    const amount = box.takes === "share" ? `${Number((100 * value).toPrecision(12))}%` : value;
    parts.push(optionText(box.option, amount + box.suffix), box.option === "capacity" ? data.command.ranking : "");
  }
  const words = [...parts, "-o what-if.html"].filter(Boolean);
  // A single period's list can stop paying before all periods together do.
  const mayStop = box?.option === "capacity" && gains !== undefined && (pastPeak || box.suffix !== "");
  return mayStop ? { words, caveat: "stops_paying" } : { words };
}

// A link can hold anything, so only what could have been typed is taken from it.
function requestIn(data, address) {
  const given = new URLSearchParams(address.startsWith("#what-if&") ? address : "");
  const isPoint = (value) => Number.isInteger(value) && value >= 0 && value < data.numbers.flagged.length;
  const valid = (name, test) => {
    const value = Number(given.get(name) || NaN);
    return Number.isFinite(value) && test(value) ? [[name, value]] : [];
  };
  const typed = (boxes) => boxes.flatMap((box) => valid(box.name, (value) => fits(box, value)));
  return Object.fromEntries([
    ...[...valid("point", isPoint), ...typed(data.boxes)].slice(0, 1),
    ...typed(data.costBoxes),
  ]);
}
