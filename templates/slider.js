// Shows figures that Python worked out for each stop. There are no formulas here.
document.addEventListener("DOMContentLoaded", () => {
  const data = JSON.parse(document.getElementById("stops").textContent);
  const slider = document.getElementById("threshold-slider");
  const costRatio = document.getElementById("cost-ratio");
  const all = (selector) => [...document.querySelectorAll(selector)];
  const last = data.texts.length - 1;
  const live = all("[data-live]").map((node) => [node, data.names.indexOf(node.dataset.live), node.textContent]);
  const rings = [["chart-roc", 1], ["chart-capture", 2]].flatMap(([id, across]) => {
    const chart = document.getElementById(id);
    if (!chart) return [];
    const ring = chart.appendChild(document.createElementNS(chart.namespaceURI, "circle"));
    ring.setAttribute("class", "ring");
    ring.setAttribute("r", 6);
    return [[ring, across, chart.dataset.plot.split(" ").map(Number)]];
  });

  function show(stop) {
    const texts = data.texts[stop];
    const moved = stop !== data.chosen;
    // Stops run from the highest threshold down, and the slider from the lowest up.
    slider.value = last - stop;
    slider.setAttribute("aria-valuetext", texts[data.names.indexOf("sentence")]);
    document.body.classList.toggle("moved", moved);
    for (const [node, column, original] of live) node.textContent = moved || !original ? texts[column] : original;
    for (const [ring, across, [left, bottom, width, height]] of rings) {
      ring.setAttribute("cx", left + width * data.dots[stop][across]);
      ring.setAttribute("cy", bottom - height * data.dots[stop][0]);
    }
  }

  function choose(stop) {
    costRatio.value = "";
    show(stop);
  }

  slider.addEventListener("input", () => choose(last - slider.valueAsNumber));
  for (const button of all("[data-stop]")) button.addEventListener("click", () => choose(Number(button.dataset.stop)));
  costRatio.addEventListener("input", () => {
    if (costRatio.valueAsNumber > 0) show(data.costStops[data.costRatios.findIndex((from) => costRatio.valueAsNumber >= from)]);
  });
  window.addEventListener("beforeprint", () => choose(data.chosen));
  for (const node of all(".slider, .jumps")) node.hidden = false;
  show(data.chosen);
});
