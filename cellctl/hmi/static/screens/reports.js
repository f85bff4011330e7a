// Reports: a period's losses, picks, times and drift as charts, or one part's history.
// #/reports/drift opens at that section.

import { credentials, request } from "../api.js";
import { html, setText } from "../dom.js";
import { partCard, reportCards } from "./reports/cards.js";

const PATIENCE_MS = 35000; // the service gives up first, and says why
const PERIODS = { today: "Today", week: "Last 7 days", month: "This month", before: "Last month", all: "All time", dates: "Choose dates" };

export async function open(root, { id, closed }) {
  const period = select(Object.entries(PERIODS), "week");
  const by = select([["day", "Day"], ["shift", "Shift"], ["", "Nothing"]], "day");
  const [from, to] = [html("input", { type: "date" }), html("input", { type: "date" })];
  const part = html("input", { inputmode: "numeric", pattern: "0*[1-9][0-9]*", maxlength: 15, required: true, title: "A part's number" });
  const dates = html("div", { class: "dates", hidden: true, onchange: load }, field("From", from), field("To", to));
  const message = html("p", { class: "card message", role: "status" });
  const found = html("div", "stack");
  const cards = html("div", { class: "cards", "aria-busy": "true" });
  const choosing = html("div", { class: "choosing", onchange: load }, field("Period", period), field("Group by", by));
  const finding = html("form", { onsubmit: findPart }, field("Part number", part), html("button", null, "Find"));
  root.append(html("div", "stack", html("div", "toolbar", html("h2", null, "Reports"), choosing, finding), dates, message, found, cards));
  let asked = 0;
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

  async function load() {
    const turn = ++asked;
    dates.hidden = period.value !== "dates";
    const chosen = period.value === "dates" ? { from: from.value, to: to.value } : bounds(period.value, zone);
    const query = Object.entries({ ...chosen, by: by.value }).filter(([, value]) => value);
    say("");
    cards.setAttribute("aria-busy", "true");
    const report = await ask(query);
    if (turn !== asked) return;
    cards.removeAttribute("aria-busy");
    // Figures of another period must not stay under these controls.
    cards.replaceChildren(...(report ? reportCards(report, (section) => save([...query, ["section", section]])) : []));
  }

  async function findPart(event) {
    event.preventDefault();
    const query = { part: part.value };
    say("");
    const report = await ask(query);
    found.replaceChildren(...(report ? [partCard(report, () => save(Object.entries(query)), () => found.replaceChildren())] : []));
  }

  const save = async (query) => say(await download([...query, ["format", "csv"]]));

  // Today is the plant's, wherever this browser is. An empty period tells its zone at little cost.
  const [cell] = (await ask({ to: "1971-01-01" }))?.cells ?? [];
  zone = cell?.time_zone ?? undefined;
  by.options[1].disabled = cell?.shifts.length === 0;
  await load();
  [...cards.children].find((card) => card.dataset.section === id)?.scrollIntoView();
}

const field = (label, control) => html("label", "field", html("span", null, label), control);

const select = (options, chosen) =>
  html("select", null, options.map(([value, text]) => html("option", { value, selected: value === chosen }, text)));

function bounds(period, timeZone) {
  const today = new Date().toLocaleDateString("sv-SE", { timeZone });
  const ago = (days) => new Date(Date.parse(today) - days * 864e5).toISOString().slice(0, 10);
  return {
    today: { from: today },
    week: { from: ago(6) },
    month: { month: today.slice(0, 7) },
    before: { month: ago(Number(today.slice(8))).slice(0, 7) },
  }[period];
}

/** A plain link would not carry the token. Resolves to what went wrong, or to "". */
async function download(query) {
  try {
    const response = await fetch(`/api/report?${new URLSearchParams(query)}`, { headers: credentials() });
    if (!response.ok) return (await response.json()).detail;
    const [, name] = response.headers.get("Content-Disposition").match(/"(.+)"/);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    return "";
  } catch {
    return "The service did not answer.";
  }
}
