// Reports: a period's losses, picks, times and drift as charts, a part's history, and a list of parts.
// #/reports/drift opens at that section, and #/reports?serial=S or ?part=N at that part.

import { credentials, request } from "../api.js";
import { html, setText } from "../dom.js";
import { reportCards } from "./reports/cards.js";
import { partsCard } from "./reports/parts.js";

const PATIENCE_MS = 35000; // the service gives up first, and says why
const PERIODS = { this: "This shift", last: "Last shift", today: "Today", yesterday: "Yesterday", week: "Last 7 days", month: "This month", before: "Last month", all: "All time", dates: "Choose dates" };
const NUMBER = { inputmode: "numeric", pattern: "0*[1-9][0-9]*", maxlength: 15 };

// Kept while the page lives, so that Back from a figure's faults or cycles finds the same report.
let chosen = { period: "week", by: "day", from: "", to: "" };

export async function open(root, { id, query: opened, closed }) {
  const period = select(Object.entries(PERIODS), chosen.period);
  const by = select([["day", "Day"], ["shift", "Shift"], ["recipe", "Recipe"], ["", "Nothing"]], chosen.by);
  const [from, to] = [chosen.from, chosen.to].map((value) => html("input", { type: "date", value }));
  const part = html("input", { ...NUMBER, required: true, title: "A part's number" });
  const serial = html("input", { maxlength: 100, required: true, autocapitalize: "off", spellcheck: "false", value: opened.get("serial") });
  const [recipe, batch] = [html("input", { maxlength: 200, autocapitalize: "off" }), html("input", { ...NUMBER, title: "A batch's number" })];
  const dates = html("div", { class: "dates", hidden: true, onchange: load }, field("From", from), field("To", to));
  const message = html("p", { class: "card message", role: "status" });
  const found = html("div", "stack");
  const cards = html("div", { class: "cards", "aria-busy": "true" });
  const choosing = html("div", { class: "choosing", onchange: load }, field("Period", period), field("Group by", by));
  const saveParts = html("button", null, "Save CSV");
  const exporting = form("card exporting", exportParts, html("p", "quiet", "The parts that left the cell in the period above, or all those of one batch."), field("Recipe", recipe), field("Batch", batch), saveParts);
  exporting.hidden = true;
  const finding = html(
    "div",
    "row finding",
    form("by-serial", () => findParts({ serial: serial.value }), field("Serial number", serial), html("button", null, "Search")),
    form(null, () => findParts({ part: part.value }), field("Part number", part), html("button", null, "Find")),
    html("button", { onclick: () => (exporting.hidden = !exporting.hidden) }, "Export parts"),
  );
  root.append(html("div", "stack", html("div", "toolbar", html("h2", null, "Reports"), choosing), dates, finding, exporting, message, found, cards));
  let asked = 0;
  let sought = 0;
  let zone;

  async function ask(query) {
    const answer = await request("GET", `/api/report?${new URLSearchParams(query)}`, { timeoutMs: PATIENCE_MS });
    if (!answer.ok) say(answer.body.detail);
    return answer.ok && !closed.aborted ? answer.body : null;
  }

  function say(text) {
    setText(message, text);
    if (text) message.scrollIntoView({ block: "nearest" });
  }

  const limits = () => (period.value === "dates" ? { from: from.value, to: to.value } : bounds(period.value, zone));

  async function load() {
    const turn = ++asked;
    dates.hidden = period.value !== "dates";
    if (limits()?.shift && by.value === "day") by.value = "shift"; // or midnight would split a night
    chosen = { period: period.value, by: by.value, from: from.value, to: to.value };
    const query = given({ ...limits(), by: by.value, with_csv: true });
    say("");
    cards.setAttribute("aria-busy", "true");
    const report = await ask(query);
    if (turn !== asked) return;
    cards.removeAttribute("aria-busy");
    // Figures of another period must not stay under these controls.
    cards.replaceChildren(...(report ? reportCards(report, (section) => save(`report-${section}`, report.csv[section])) : []));
  }

  async function findParts(query) {
    const turn = ++sought;
    say("");
    if (document.activeElement === serial) serial.select(); // so that the next scan of a barcode replaces it
    const report = await ask({ ...query, with_csv: true });
    if (turn !== sought) return;
    const actions = { save: (number) => save(`part-${number}`, report.csv.part), show: (number) => findParts({ part: number }), close: () => found.replaceChildren() };
    found.replaceChildren(...(report ? [partsCard(report, actions)] : []));
  }

  async function exportParts() {
    const query = new URLSearchParams(given({ ...(batch.value ? {} : limits()), recipe: recipe.value, batch: batch.value }));
    saveParts.disabled = true;
    say("Exporting…");
    try {
      // Not `request`: a blob may be larger than a string can be, and has no time limit.
      const answer = await fetch(`/api/parts?${query}`, { headers: credentials(), signal: closed });
      if (!answer.ok) return say((await answer.json()).detail);
      const file = await answer.blob();
      const hasRows = /\n./.test(await file.slice(0, 1e6).text());
      if (hasRows) save("parts", file);
      say(hasRows ? "" : "No such part has left the cell.");
    } catch {
      say("The export was cut short, so nothing was saved.");
    } finally {
      saveParts.disabled = false;
    }
  }

  // Today is the plant's, wherever this browser is. An empty period tells its zone at little cost.
  const [cell] = (await ask({ to: "1971-01-01" }))?.cells ?? [];
  zone = cell?.time_zone ?? undefined;
  for (const needsShifts of [by.options[1], period.options[0], period.options[1]]) needsShifts.disabled = cell?.shifts.length === 0;
  const wanted = given({ serial: opened.get("serial"), part: opened.get("part") });
  await Promise.all([wanted.length > 0 && findParts(Object.fromEntries(wanted)), load()]);
  [...cards.children].find((card) => card.dataset.section === id)?.scrollIntoView();
}

const field = (label, control) => html("label", "field", html("span", null, label), control);

const given = (values) => Object.entries(values).filter(([, value]) => value);

function form(className, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { class: className, onsubmit }, children);
}

const select = (options, chosen) =>
  html("select", null, options.map(([value, text]) => html("option", { value, selected: value === chosen }, text)));

function bounds(period, timeZone) {
  const today = new Date().toLocaleDateString("sv-SE", { timeZone });
  const ago = (days) => new Date(Date.parse(today) - days * 864e5).toISOString().slice(0, 10);
  return {
    this: { shift: "this" },
    last: { shift: "last" },
    today: { from: today },
    yesterday: { from: ago(1), to: ago(1) },
    week: { from: ago(6) },
    month: { month: today.slice(0, 7) },
    before: { month: ago(Number(today.slice(8))).slice(0, 7) },
  }[period];
}

/** A card's text came with the figures on the screen, so it cannot differ from them. */
function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  html("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
