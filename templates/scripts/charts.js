// Shows a chart's values on hover, tap and focus, and marks a what-if on the charts that can show one.

// Where a pointer is on an SVG's plot, and the plot's size, in pixels.
function pointOnPlot(svg, event) {
  const [box, style] = [svg.getBoundingClientRect(), getComputedStyle(svg)];
  const [top, right, bottom, left] = ["Top", "Right", "Bottom", "Left"].map((side) =>
    parseFloat(style[`padding${side}`]),
  );
  const [width, height] = [box.width - left - right, box.height - top - bottom];
  return { x: event.clientX - box.left - left, y: event.clientY - box.top - top, width, height };
}

function makeReadable(plot, readings) {
  const svg = one("svg", plot);
  const [xTitle, yTitle] = [".x", ".y"].map((name) => one(name, plot.parentNode)?.textContent ?? "");
  const tip = plot.appendChild(element("div", { class: "tip", "aria-live": "polite" }));
  const cursor = shape("circle", { class: "cursor", r: 5 });
  let [line, index] = [0, 0];

  function show() {
    const [label, points] = readings[line];
    const [left, top, x, y] = points[index];
    const rows = [
      [yTitle, y],
      [xTitle, x],
    ]
      .filter(([, value]) => value)
      .map(([title, value]) => {
        const row = element("span", {}, ` ${title} `);
        row.prepend(element("b", {}, value));
        return row;
      });
    tip.replaceChildren(element("b", {}, label && `${label} `), ...rows);
    // In the corner of the chart that is furthest from the point.
    tip.style.inset = [
      top > 50 ? 0 : "auto",
      left > 50 ? "auto" : 0,
      top > 50 ? "auto" : "22px",
      left > 50 ? 0 : "auto",
    ].join(" ");
    svg.append(made(cursor, { cx: `${left}%`, cy: `${top}%` }));
  }

  function hide() {
    tip.replaceChildren();
    cursor.remove();
  }

  function point(event) {
    const { x, y, width, height } = pointOnPlot(svg, event);
    const every = readings.flatMap(([, points], line) =>
      points.map(([left, top], index) => [line, index, Math.hypot((left * width) / 100 - x, (top * height) / 100 - y)]),
    );
    [line, index] =
      every[
        nearest(
          every.map((each) => each[2]),
          0,
        )
      ];
    show();
  }

  function step(event) {
    const [along, across] =
      { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] }[event.key] ?? [];
    if (event.key === "Escape") hide();
    if (along === undefined) return;
    event.preventDefault();
    const left = readings[line][1][index][0];
    line = (line + across + readings.length) % readings.length;
    const points = readings[line][1];
    index = across
      ? nearest(
          points.map(([each]) => each),
          left,
        )
      : Math.min(Math.max(index + along, 0), points.length - 1);
    show();
  }

  plot.tabIndex = 0;
  plot.setAttribute("role", "group");
  plot.setAttribute("aria-label", `${yTitle}. ${language.words.chart_keys}`);
  // The browser would show the text alternative as a tooltip, on top of the values.
  svg.setAttribute("aria-label", one("title", svg).textContent);
  one("title", svg).remove();
  const leave = (event) => event.pointerType === "mouse" && hide();
  const listeners = {
    pointermove: point,
    pointerdown: point,
    pointerleave: leave,
    focus: show,
    blur: hide,
    keydown: step,
  };
  for (const [name, listener] of Object.entries(listeners)) plot.addEventListener(name, listener);
}

const charts = all("[data-chart]").map((plot) => ({ plot, ...JSON.parse(plot.dataset.chart) }));
for (const { plot, readings } of charts) if (readings.length) makeReadable(plot, readings);

// `valueOf` gives the what-if's figure of a name. Without it, the marks are taken away.
function markCharts(label, valueOf) {
  for (const mark of all(".plot .mark")) mark.remove();
  for (const { plot, follows } of valueOf ? charts : []) {
    const [x, y] = follows.map(({ name, low, high, logarithmic }) => {
      const scale = logarithmic ? Math.log : Number;
      return (100 * (scale(valueOf(name) ?? NaN) - scale(low))) / (scale(high) - scale(low));
    });
    const onPlot = (share) => share > -0.01 && share < 100.01;
    if (!onPlot(x) || !(y === undefined || onPlot(y))) continue;
    const svg = one("svg", plot);
    const [left, top] = [`${x}%`, y === undefined ? "45%" : `${100 - y}%`];
    const upright = { x1: left, x2: left, y1: 0, y2: "100%" };
    const [texts, mark] = [all("text", svg), svg.appendChild(shape("g", { class: "mark" }))];
    mark.append(y === undefined ? shape("line", upright) : shape("circle", { cx: left, cy: top, r: 7 }));
    placeClearOf(texts, mark.appendChild(shape("text", { x: left, y: top }, label)), svg.getBoundingClientRect());
  }
}

// At the first corner of its mark where a label covers no other text and stays in the frame; else nowhere.
function placeClearOf(texts, label, frame) {
  const taken = texts.map((text) => text.getBoundingClientRect());
  for (const [dx, dy] of [
    [9, -9],
    [-9, -9],
    [9, 18],
    [-9, 18],
    [9, -24],
    [-9, -24],
    [9, 33],
    [-9, 33],
  ]) {
    made(label, { dx, dy, "text-anchor": dx > 0 ? "start" : "end" }, label.textContent);
    const { left, right, top, bottom } = label.getBoundingClientRect();
    const covers = (box) => box.left < right && left < box.right && box.top < bottom && top < box.bottom;
    if (left >= frame.left && right <= frame.right && top >= frame.top && !taken.some(covers)) return;
  }
  label.remove();
}
