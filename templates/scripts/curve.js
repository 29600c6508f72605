// The explorer's own curve. It is drawn here, as typed costs reshape it and its axes follow the what-if.

// Round values from low to high, in at most five steps.
function roundValues(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 2.5, 5, 10].map((factor) => factor * power).find((each) => (high - low) / each <= 5 + 1e-9);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}

// As far down the list as is of interest: well past the marked points, and of a gain until the losses are deep.
function curveRanges(xs, ys, name, marked) {
  const [everyone, furthest] = [xs.at(-1), Math.max(...marked.map((index) => xs[index]))];
  const peak = Math.max(0, ...ys);
  const floor = peak > 0 ? Math.min(-peak, ...marked.map((index) => 1.15 * ys[index])) : -Infinity;
  const telling = name === "gain" ? xs[ys.findLastIndex((y) => y >= floor) + 1] : xs[ys.findIndex((y) => y >= 0.9)];
  const wanted = Math.max(telling ?? everyone, 1.1 * furthest);
  // In doublings, so that the axis holds still while the slider moves.
  const right = everyone / 2 ** Math.max(Math.floor(Math.log2(everyone / (wanted || everyone))), 0);
  if (name === "recall") return { right, low: 0, high: 1 };
  if (name === "precision")
    return { right: everyone, low: Math.min(...ys.filter((y) => y !== null), 0.9) * 0.95, high: 1 };
  const low = Math.max(Math.min(0, ...ys), floor);
  return { right, low, high: peak + 0.08 * (peak - low || 1) };
}

// Gives the number of cases at the right edge.
function drawCurve(svg, xs, ys, name, current, reported) {
  const { right, low, high } = curveRanges(xs, ys, name, [current, reported]);
  const [across, down] = [(x) => (100 * x) / right, (y) => (100 * (high - y)) / (high - low)];
  const at = (index) => ({ cx: `${across(xs[index])}%`, cy: `${down(ys[index] ?? high)}%` });
  const yTicks = roundValues(low, high).map((y) => [y, name === "gain" ? writeMoney(y) : writePercent(y)]);
  const level = (y) => ({ class: y ? "grid" : "zero", x1: 0, x2: "100%", y1: `${down(y)}%`, y2: `${down(y)}%` });
  const roomy = (_, index, ticks) => right < 1e4 || ticks.length < 4 || index % 2 === 0;
  const xTicks = roundValues(0, right)
    .filter(roomy)
    .filter((x) => Number.isInteger(x) || !xs.every(Number.isInteger));
  const xText = (x) => (Number.isInteger(x) ? writeFixed(x, 0) : writeExact(x));
  const corners = xs.flatMap((x, index) => (ys[index] === null ? [] : [`${across(x)},${down(ys[index])}`]));
  const plot = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  plot.append(shape("path", { d: `M${corners.join(" ")}` }));
  svg.style.paddingLeft = `${Math.max(...yTicks.map(([, text]) => text.length)) * 7.2 + 10}px`;
  svg.replaceChildren(
    one("title", svg),
    ...yTicks.flatMap(([y, text]) => [
      shape("line", level(y)),
      shape("text", { x: -6, y: `${down(y)}%`, dy: 4, "text-anchor": "end" }, text),
    ]),
    ...xTicks.map((x) =>
      shape(
        "text",
        { x: `${across(x)}%`, y: "100%", dy: 16, "text-anchor": across(x) > 92 ? "end" : "middle" },
        xText(x),
      ),
    ),
    plot,
    shape("circle", { class: "reported", r: 4.5, ...at(reported) }),
    shape("circle", { class: "current", r: 8, ...at(current) }),
  );
  return right;
}
