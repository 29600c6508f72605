// The explorer's controls. Each gives a request, and everything on show follows from that.
function explore(section, data) {
  const [slider, note, curve, bar] = ["#explorer-slider", "#explorer-note", ".curve svg", ".what-if-bar"].map((each) =>
    one(each),
  );
  const [boxes, words] = [[...data.boxes, ...data.costBoxes], data.words];
  const inputOf = (box) => one(`#box-${box.name}`);
  let [request, rightEdge, remembering] = [{}, 0, 0];

  function textAt(name, point) {
    const text = data.texts[name]?.[point];
    return typeof text === "number" ? writeFixed(text, 0) : text;
  }

  // `typedIn` is the box that the reader is typing in, which keeps its text.
  function show(typedIn) {
    const { point, caveat } = pointFor(data, request);
    const gains = ownGains(data, request);
    const moved = point !== data.shown || hasOwnCosts(data, request) || caveat !== undefined;
    const textOf = (name) => (name === "gain" && gains ? writeMoney(gains[point]) : textAt(name, point));
    const filled = (text) => text.replace(/\{(\w+)\}/g, (_, name) => textOf(name));
    const outcome = filled(data.heading);
    const command = moved ? commandFor(data, request, point) : {};

    document.body.classList.toggle("what-if", moved);
    one("#explorer-state").textContent = moved ? words.what_if : words.report_rule;
    one("#explorer-outcome").textContent = outcome;
    for (const node of all("[data-live]", section)) node.textContent = textOf(node.dataset.live);
    for (const button of all("[data-point]", section)) {
      button.setAttribute("aria-pressed", Number(button.dataset.point) === point && !gains);
    }
    slider.value = point;
    slider.setAttribute("aria-valuetext", [outcome, ...all(".outcomes p").map((each) => each.textContent)].join("; "));
    for (const box of boxes) fill(box, point, box === typedIn);
    say(filled([typedIn && readAs(typedIn), words[caveat], words[command.caveat]].filter(Boolean).join(" ")));
    rightEdge = drawCurve(
      curve,
      data.numbers.flagged,
      gains ?? data.numbers[data.curve],
      data.curve,
      point,
      data.shown,
    );
    // The report's money curve is for its own costs, so a what-if with other costs is not on it.
    markCharts(words.what_if, moved && ((name) => (name === "gain" && gains ? NaN : data.numbers[name]?.[point])));
    one(".command", section).hidden = !command.words;
    const spans = (command.words ?? []).flatMap((word) => [" ", element("span", {}, word)]);
    one("#explorer-command").replaceChildren(...spans.slice(1));
    bar.hidden = !moved;
    one("a", bar).textContent = `${words.what_if} · ${outcome}`;
    // Safari refuses a flood of new addresses, such as a moving slider would give.
    clearTimeout(remembering);
    remembering = setTimeout(remember, 100);
  }

  function fill(box, point, isBeingTyped) {
    const input = inputOf(box);
    input.removeAttribute("aria-invalid");
    if (isBeingTyped) return;
    const write = { share: writePercent, count: (value) => writeFixed(value, 0) }[box.takes] ?? writeExact;
    input.value = box.name in request ? write(request[box.name]) : (textAt(box.name, point) ?? box.text);
  }

  // Anything but plain digits is echoed, so that a misreading cannot go unseen.
  function readAs(box) {
    const plain = box.name in request && writeExact(request[box.name]);
    return plain && plain !== inputOf(box).value.trim() ? `${words.read_as} ${plain}.` : "";
  }

  function say(text, isComplaint = false) {
    note.textContent = text;
    note.classList.toggle("complaint", isComplaint);
  }

  function link() {
    const address = location.href.split("#")[0];
    return document.body.classList.contains("what-if") ? `${address}#what-if&${new URLSearchParams(request)}` : address;
  }

  function remember() {
    const isStale = link().includes("#") || location.hash.startsWith("#what-if");
    if (isStale && location.protocol !== "about:") history.replaceState(null, "", link());
  }

  function ask(next, typedIn) {
    request = next;
    show(typedIn);
  }

  // Amounts stay while the reader moves along the list. A ratio only picks a point.
  function keptCosts() {
    const amounts = data.costBoxes.filter(({ name, takes }) => takes !== "ratio" && name in request);
    return Object.fromEntries(amounts.map(({ name }) => [name, request[name]]));
  }

  const moveTo = (point) => ask({ ...keptCosts(), point });

  function typed(box) {
    const input = inputOf(box);
    const { value, complaint } = input.value.trim() ? readBox(data, box, input.value) : {};
    if (complaint) {
      input.setAttribute("aria-invalid", true);
      return say(words[complaint], true);
    }
    const { [box.name]: _, ...others } = keptCosts();
    ask(value === undefined ? others : { ...others, [box.name]: value }, box);
  }

  function drag(event) {
    if (event.type === "pointermove" && !event.buttons) return;
    const { x, width } = pointOnPlot(curve, event);
    if (event.type === "pointerdown") curve.dataset.edge = rightEdge;
    moveTo(nearest(data.numbers.flagged, (curve.dataset.edge ?? rightEdge) * Math.min(x / width, 1)));
  }

  async function copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      say(words.copied);
    } catch {
      prompt("", text);
    }
  }

  function follow() {
    if (!location.hash.startsWith("#what-if")) return;
    ask(requestIn(data, location.hash));
    section.scrollIntoView();
  }

  slider.max = data.numbers.flagged.length - 1;
  slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
  for (const box of boxes) {
    inputOf(box).addEventListener("input", () => typed(box));
    // A phone's number pad has no slash, minus or per cent sign, which the other boxes may need.
    inputOf(box).inputMode = { count: "numeric", chance: "decimal" }[box.takes] ?? "text";
  }
  for (const name of ["pointerdown", "pointermove"]) curve.addEventListener(name, drag);
  const [reported, ...jumps] = all("[data-point]", section);
  for (const jump of jumps) jump.addEventListener("click", () => ask({ point: Number(jump.dataset.point) }));
  reported.addEventListener("click", () => ask({}));
  one("#explorer-reset").addEventListener("click", () => {
    ask({});
    reported.focus({ preventScroll: true });
  });
  one("#copy-command").addEventListener("click", () => copy(one("#explorer-command").textContent));
  one("#copy-link").addEventListener("click", () => copy(link()));
  addEventListener("hashchange", follow);
  // While the explorer is in view, it marks a what-if itself, and the bar would only cover its curve.
  new IntersectionObserver((seen) => bar.classList.toggle("away", !seen.at(-1).isIntersecting)).observe(one(".panel"));

  section.hidden = false;
  listInContents(section, one(".question", section).textContent);
  show();
  follow();
}

if (one("#explorer")) explore(one("#explorer"), JSON.parse(one("#explorer-data").textContent));
