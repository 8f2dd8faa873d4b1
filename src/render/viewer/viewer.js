"use strict";
const viewer = document.querySelector(".viewer");
const [controls, filter, report, previous, next, clear] =
  [".controls", "select", "output", ".previous", ".next", ".clear"].map((selector) => viewer.querySelector(selector));
const all = (selector, within = viewer) => [...within.querySelectorAll(selector)];

// A tour is a list of stops, each with its elements: the mentions of an entity, or the errors of a type.
let entityTour = null;
let errorTour = null;
const tour = () => entityTour ?? errorTour;

const holders = new Map();
function giveClass(name, elements) {
  for (const element of holders.get(name) ?? []) element.classList.remove(name);
  for (const element of elements) element.classList.add(name);
  holders.set(name, elements);
}

// All that stands for the same entity as `element`, in the list and then in the text.
function namesakes(element, selector = "") {
  const side = element.closest("[data-side]").dataset.side;
  return all(`[data-side="${side}"] ${selector}[data-entity="${element.dataset.entity}"]`, element.closest(".document"));
}

function tourOfEntity(element) {
  const [listed, ...pieces] = namesakes(element);
  const stops = pieces.filter((piece) => !piece.classList.contains("rest")).map((piece) => [piece]);
  const isReached = ([piece]) => piece === element || piece.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  return { name: listed.textContent, listed, pieces, stops, at: Math.max(0, stops.findLastIndex(isReached)) };
}

function tourOfErrors(type) {
  const pieces = all(`[data-errors*="${type}"]`);
  const stops = [];
  for (const text of all(".document")) {
    const errors = new Map();
    for (const piece of all(`[data-errors*="${type}"]`, text)) {
      for (const error of piece.dataset.errors.split(" ").filter((name) => name.startsWith(type))) {
        if (!errors.has(error)) stops.push(errors.set(error, []).get(error));
        errors.get(error).push(piece);
      }
    }
  }
  return { name: type, pieces, stops, at: 0 };
}

// Under a filter, only the rows with such an error or with the followed entity stay.
function showTours() {
  giveClass("followed", entityTour ? [entityTour.listed, ...entityTour.pieces] : []);
  giveClass("erring", errorTour?.pieces ?? []);
  giveClass("filtered", errorTour ? [viewer] : []);
  giveClass("faded", entityTour ? [entityTour.listed.closest(".panes").querySelector(".text")] : []);
  if (filter) {
    const pieces = errorTour ? errorTour.pieces.concat(entityTour?.pieces ?? []) : [];
    const kept = new Set(pieces.flatMap((piece) => [piece.closest(".row"), piece.closest(".document")]));
    for (const part of all(".row, .document")) part.hidden = errorTour !== null && !kept.has(part);
  }
  previous.disabled = next.disabled = clear.disabled = !tour();
  showStop();
}

function showStop() {
  const { name, stops, at } = tour() ?? {};
  giveClass("current", stops?.[at] ?? []);
  report.textContent = stops ? `${at + 1} of ${stops.length}: ${name}` : "Click a name or a mention to follow it.";
}

function scrollToStop() {
  const first = holders.get("current")[0];
  if (!first) return;
  first.closest(".document").open = true;
  const scroll = () => first.scrollIntoView({ block: "nearest" });
  scroll();
  // The rows around it get their true heights only once they are in view.
  requestAnimationFrame(() => requestAnimationFrame(() => first.classList.contains("current") && scroll()));
}

function step(by) {
  tour().at = (tour().at + by + tour().stops.length) % tour().stops.length;
  showStop();
  scrollToStop();
}

// Ends the entity's tour, or else that of the errors. The reader stays where a tour is left.
function leave() {
  const last = holders.get("current")[0];
  if (entityTour) entityTour = null;
  else [errorTour, filter.value] = [null, ""];
  changeAround(last);
  scrollToStop();
}

// Rows may come and go above `element`, which keeps its place on the screen.
function changeAround(element) {
  const top = element.getBoundingClientRect().top;
  showTours();
  if (filter) scrollBy(0, element.getBoundingClientRect().top - top);
}

viewer.addEventListener("click", (event) => {
  const element = event.target.closest("[data-entity]");
  if (!element) return;
  event.preventDefault();
  const isListed = element.matches("a");
  if (!isListed && !getSelection().isCollapsed) return;
  entityTour = tourOfEntity(element);
  changeAround(element);
  if (isListed) scrollToStop();
});
viewer.addEventListener("mouseover", ({ target }) => {
  if (target.matches("span[data-entity]:not([title])")) target.title = namesakes(target, "a")[0].textContent;
});
filter?.addEventListener("change", () => {
  [entityTour, errorTour] = [null, filter.value ? tourOfErrors(filter.value) : null];
  showTours();
  scrollToStop();
});
previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
clear.addEventListener("click", leave);
addEventListener("keydown", (event) => {
  const button = { p: previous, ArrowLeft: previous, n: next, ArrowRight: next, Escape: clear }[event.key];
  if (!button || button.disabled || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  button.click();
});

if (filter) filter.value = "";
controls.hidden = false;
showTours();
