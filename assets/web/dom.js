// Text only ever enters the page as text nodes, so a prompt cannot become markup.

export const $ = (id) => document.getElementById(id);
export const all = (selector) => [...$("lab").querySelectorAll(selector)];

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// Redraws only when the data has changed, which keeps focus and selection while an answer streams.
const drawn = new Map();
export function once(name, data, draw) {
  const json = JSON.stringify(data);
  if (drawn.get(name) === json) return;
  drawn.set(name, json);
  draw();
}

export function closeMenusLikeMenus() {
  const close = (keep) => all("details.menu[open]").forEach((menu) => (menu.open = keep(menu)));
  document.addEventListener("click", ({ target }) =>
    close((menu) => menu.contains(target) && !target.closest(".list button")),
  );
  document.addEventListener("focusin", ({ target }) => close((menu) => menu.contains(target)));
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest("details.menu")?.querySelector("summary").focus();
    close(() => false);
  });
}
