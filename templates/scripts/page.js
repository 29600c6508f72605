// Small helpers, and the contents.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function made(node, attributes = {}, text = "") {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}
const element = (tag, ...rest) => made(document.createElement(tag), ...rest);
const shape = (tag, ...rest) => made(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

// The index of the number that is nearest to a value; of equally near ones, the last.
function nearest(numbers, value) {
  const distance = (index) => Math.abs(numbers[index] - value);
  return numbers.reduce((best, _, index) => (distance(index) <= distance(best) ? index : best), 0);
}

const targetOf = (link) => document.getElementById(link.getAttribute("href").slice(1));

function listInContents(section, title) {
  const follows = (link) =>
    section.compareDocumentPosition(targetOf(link) ?? section) & Node.DOCUMENT_POSITION_FOLLOWING;
  one("nav")?.insertBefore(element("a", { href: `#${section.id}` }, title), all("nav a").find(follows) ?? null);
}

// Followed by the browser, a link would replace a what-if in the address, or leave a notebook's frame.
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const target = link && targetOf(link);
  if (!target || !(document.body.classList.contains("what-if") || location.protocol === "about:")) return;
  event.preventDefault();
  target.tabIndex = -1;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
});

addEventListener("scroll", () => {
  const links = all("nav a");
  const current = links.findLast((link) => targetOf(link)?.getBoundingClientRect().top < innerHeight / 3);
  for (const link of links) link.setAttribute("aria-current", link === current);
});
