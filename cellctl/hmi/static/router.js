// The tabs, and the one screen that is open.

import { byId, html, setAttributes, svg, syncList } from "./dom.js";
import { wantSignals } from "./link.js";
import { ROUTES } from "./routes.js";
import { session } from "./session.js";
import { reviewSteadiness } from "./steady.js";

const styles = new Map();
let current = null; // {address, closing, view}
let latest = null;

addEventListener("hashchange", () => latest && showScreen(latest));

export function showScreen(status) {
  latest = status;
  const [, route = "", id = null, query = ""] = location.hash.match(/^#\/([^/?]*)(?:\/([^?]+))?(?:\?(.*))?$/) ?? [];
  const offered = ROUTES.filter((each) => each.offered?.({ ...session, status }) ?? true);
  const entry = offered.find((each) => each.route === route);
  showTabs(offered, entry?.under ?? route, status);
  if (current?.address !== `${route}/${id}?${query}`) openScreen(entry, route, id, query);
  current.view?.show?.(status);
}

export function closeScreen() {
  current?.closing.abort();
  current = latest = null;
  byId("screen").replaceChildren();
}

async function openScreen(entry, route, id, query) {
  current?.closing.abort();
  const opening = { address: `${route}/${id}?${query}`, closing: new AbortController(), view: null };
  const closed = opening.closing.signal;
  const name = entry?.name ?? entry?.route ?? "missing";
  const root = html("div", `screen ${name}`);
  current = opening;
  byId("screen").replaceChildren(root);
  byId("cell").dataset.screen = name;
  wantSignals(entry?.signals === true || Boolean(entry?.signals?.({ ...session, status: latest })));
  if (!entry) {
    root.append(html("p", "empty", "There is no such screen for this cell and login."));
    return;
  }
  try {
    const [screen] = await Promise.all([import(`./screens/${name}.js`), loadStyle(name)]);
    if (closed.aborted) return;
    opening.view = await screen.open(root, { ...session, route, id, query: new URLSearchParams(query), closed });
    if (!closed.aborted) opening.view?.show?.(latest);
    reviewSteadiness();
  } catch (error) {
    console.error(error);
    // A browser remembers a module that failed to load for as long as the page lives.
    const reload = html("button", { onclick: () => location.reload() }, "Reload");
    root.replaceChildren(html("div", "empty", html("p", "", "This screen did not load."), reload));
  }
}

function loadStyle(name) {
  if (!styles.has(name)) {
    const link = html("link", { rel: "stylesheet", href: `/static/screens/${name}.css` });
    styles.set(name, new Promise((resolve) => (link.onload = link.onerror = resolve)));
    document.head.append(link);
  }
  return styles.get(name);
}

function showTabs(offered, selected, status) {
  syncList(byId("tabs"), offered.filter((each) => each.tab), {
    key: ({ route }) => route,
    create: ({ route, tab, icon }) =>
      html("a", { href: `#/${route}` }, svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: icon })), tab),
    update: (link, { route, count }) =>
      setAttributes(link, {
        "aria-current": route === selected && "page",
        "data-count": count?.({ ...session, status }) || null,
      }),
  });
}
