// Building elements. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

/** An element with classes (`"li.seat.turn"`), attributes and children. Falsy children are left out. */
export function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

/** One of the drawings in index.html. */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#${name}`);
  return svg;
}

export function showProblem(message) {
  byId("problem").hidden = !message;
  byId("problem").firstElementChild.textContent = message ?? "";
}

export const report = (error) => showProblem(error.message);

// The second half of a double click would land on whatever the first has put in its place.
export const onSingleClick = (act) => (event) => event.detail < 2 && act();
