// What every page has: an address that holds the view, folds, sortable tables and the theme switch.
"use strict";

const byId = (id) => document.getElementById(id);

/** An element. Children that are strings become text nodes, so nothing from a run is ever read as markup. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

/** The view, as the part of the URL after `#` holds it. Pages are drawn from this alone. */
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const hashOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

/** The address of what is on the screen. It lags behind `location` until a change has been painted. */
let shownHash = null;

/** Change the address without a new step for Back. */
function amend(changes) {
  history.replaceState(history.state, "", hashOf({ ...address(), ...changes }));
  shownHash = location.hash;
}

/** Each is called with the address and the one before it, whenever it changes. */
const painters = [];
let painted = null;

function paint() {
  const [view, before] = [address(), painted];
  [painted, shownHash] = [view, location.hash];
  for (const painter of painters) painter(view, before);
  const open = (view.open ?? "").split(".");
  for (const fold of document.querySelectorAll(".fold")) fold.open = [...open, view.at].includes(fold.id);
  const target = view.at && byId(view.at);
  if (history.state?.scroll !== undefined) scrollTo(0, history.state.scroll);
  else if (target) {
    target.scrollIntoView();
    (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
  }
}

function offerTheme(button) {
  // A browser may deny storage to a file, and the theme then lasts only until a reload.
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (document.documentElement.dataset.theme ?? (system.matches && "dark")) === "dark";
  const show = (theme) => {
    if (theme) document.documentElement.dataset.theme = theme;
    button.textContent = isDark() ? "Light" : "Dark";
  };
  button.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    stored((storage) => storage.setItem("skillaudit-theme", theme));
    show(theme);
  });
  show(stored((storage) => storage.getItem("skillaudit-theme")));
  button.hidden = false;
}

/** An order is a column's number, negative for descending, counted from 1. Figures descend first. */
function offerSorting(table, order, choose) {
  for (const header of table.tHead.rows[0].cells) {
    const column = header.cellIndex + 1;
    if (!header.querySelector("button")) header.replaceChildren(element("button", "", header.textContent || "Row"));
    const first = header.classList.contains("figure") ? -column : column;
    header.firstChild.onclick = () => choose(Math.abs(order) === column ? -order : first);
    if (Math.abs(order) === column) header.setAttribute("aria-sort", order < 0 ? "descending" : "ascending");
    else header.removeAttribute("aria-sort");
  }
}

const inWords = new Intl.Collator("en", { numeric: true }).compare;

function sorted(rows, order, textOf) {
  if (!order) return rows;
  const keyed = rows.map((row) => {
    const text = textOf(row, Math.abs(order) - 1) ?? "";
    return { row, text, number: parseFloat(text.replace(/^[<>≤≥ ]+|,/g, "")) };
  });
  // A cell with no figure goes last in either direction.
  const compare = (a, b) => a.number - b.number || inWords(a.text, b.text);
  keyed.sort((a, b) => isNaN(a.number) - isNaN(b.number) || Math.sign(order) * compare(a, b));
  return keyed.map(({ row }) => row);
}

document.querySelectorAll("table:has(.figure):has(tbody tr + tr + tr)").forEach((table, number) => {
  const [name, body] = [`sort${number}`, table.tBodies[0]];
  const rows = Array.from(body.rows);
  let shown = 0;
  const draw = (view) => {
    const order = Number(view[name]) || 0;
    if (order !== shown) for (const row of sorted(rows, order, (each, at) => each.cells[at]?.textContent)) body.append(row);
    shown = order;
    offerSorting(table, order, (chosen) => {
      amend({ [name]: chosen });
      draw(address());
    });
  };
  painters.push(draw);
});

for (const fold of document.querySelectorAll(".fold")) {
  fold.querySelector("summary").addEventListener("click", () => {
    const open = Array.from(document.querySelectorAll(".fold")).filter((each) => each.open !== (each === fold));
    amend({ open: open.map((each) => each.id).join("."), at: "" });
  });
}

// A view is drawn after the browser would have restored its scroll position, so each step keeps its own.
history.scrollRestoration = "manual";
const keepScroll = () => location.hash === shownHash && history.replaceState({ scroll: scrollY }, "");
addEventListener("scrollend", keepScroll);
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  keepScroll();
  // A link to the present address fires no event, and should lead to its place all the same.
  if (link.hash === location.hash) {
    history.replaceState(null, "");
    painted = {};
    paint();
  }
});
addEventListener("hashchange", paint);
addEventListener("DOMContentLoaded", paint);
offerTheme(byId("theme"));
