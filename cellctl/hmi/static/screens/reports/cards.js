// One card for each section of a report. docs/reports.md defines the figures.

import { html } from "../../dom.js";
import { capitalise } from "../../words.js";
import { bar, histogram, minute, ranking, trend } from "./charts.js";

const ACTIVITIES = { running: "Running", starved: "Starved", blocked: "Blocked", faulted: "Faulted", held: "Held by a person", stopped: "Stopped", manual: "Manual", service_off: "Service off" };
const STROKES = { grip: ", closing", release: ", opening", "": "" };
const MOST_FAULTS = 8;
const MOST_GROUPS = 124; // a month of shifts, with the gaps between them

const percent = (share) => (share === null ? "–" : `${(share * 100).toFixed(1)}%`);
const whole = (number) => number.toLocaleString("en");
const nothing = (text) => html("p", "empty", text);
const quiet = (text) => html("p", "quiet", text);

function duration(seconds) {
  if (seconds === null) return "–";
  if (seconds < 120) return `${Number(seconds.toFixed(seconds < 10 ? 2 : 1))} s`;
  return seconds < 3600 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const saveButton = (title, onclick) => html("button", { onclick, "aria-label": `${title} as CSV` }, "CSV");

/** `save(section)` downloads one section. */
export function reportCards(report, save) {
  const card = (section, title, body, width = "") =>
    html("section", { class: `card stack ${width}`, "data-section": section }, html("header", null, html("h3", null, title), saveButton(title, () => save(section))), body);
  const notes = html("ul", "notes wide quiet", report.notes.map((note) => html("li", null, note)));
  if (report.oee.total_s === 0) return [html("p", "card empty wide", "The journal has nothing in this period."), notes];
  const { by_minutes_lost: losses, by_count: counts } = report.faults;
  return [
    headline(report),
    card("oee", "Where the time went", timeSpent(report.oee), "wide"),
    report.by && card("summary", `By ${report.by}`, groups(report), "wide"),
    card("faults", "Faults by minutes lost", faults(losses.filter((each) => each.lost_min), "lost_min", (each) => `${each.lost_min.toFixed(1)} min`)),
    card("faults", "Faults by count", faults(counts.filter((each) => each.count), "count", (each) => whole(each.count))),
    card("histograms", "Cycle time", cycleTimes(report.times)),
    card("acknowledge", "Time to acknowledge", acknowledging(report.acknowledge)),
    card("times", "Phases", phases(report.times.phases), "wide"),
    card("picks", "Picks at the first try", picks(report.picks), "wide"),
    card("drift", "Drift", drift(report.drift), "wide"),
    notes,
  ].filter(Boolean);
}

const figures = (className, named) =>
  html("dl", className, Object.entries(named).map(([name, text]) => html("div", null, html("dt", null, name), html("dd", null, text))));

function headline({ oee, picks, cells: [cell], simulated }) {
  const shares = { OEE: oee.oee, Availability: oee.availability, Performance: oee.performance, Quality: oee.quality, "First try": picks.first_try_rate };
  const named = Object.fromEntries(Object.entries(shares).map(([name, share]) => [name, percent(share)]));
  const period = `${minute(cell.from)} to ${minute(cell.to)} ${cell.time_zone ?? ""}`;
  return html(
    "section",
    "card stack wide",
    figures("figures large", { ...named, Delivered: whole(oee.parts.delivered) }),
    html("p", "row quiet", simulated && html("span", "tag simulated", "Simulated"), period),
  );
}

const timeBar = ({ time_s, total_s }) =>
  bar(Object.entries(time_s).map(([name, seconds]) => `${ACTIVITIES[name]} ${duration(seconds)}`).join(", "), Object.entries(time_s), total_s);

function timeSpent(oee) {
  const key = ([name, seconds]) =>
    html("li", null, bar(ACTIVITIES[name], [[name, 1]], 1), html("span", null, ACTIVITIES[name]), html("strong", null, duration(seconds)));
  return [timeBar(oee), html("ul", "legend", Object.entries(oee.time_s).map(key))];
}

function groups({ groups, shifts }) {
  const row = (className) => ({ label, oee, faults }) =>
    html("li", className, html("span", null, label), timeBar(oee), [percent(oee.oee), whole(oee.cycles.completed), whole(faults.count)].map((text) => html("span", null, text)));
  const heading = html("li", "quiet", ["", "", "OEE", "Cycles", "Faults"].map((text) => html("span", null, text)));
  const totals = shifts.map((shift) => ({ ...shift, label: `All ${shift.label}` }));
  return [
    html("ol", "groups", heading, totals.map(row("total")), groups.slice(-MOST_GROUPS).map(row(null))),
    groups.length > MOST_GROUPS && quiet(`These are the latest ${MOST_GROUPS} of ${groups.length}. The CSV has all.`),
  ];
}

function faults(rows, amount, spell) {
  if (rows.length === 0) return nothing("None");
  const ranked = rows.slice(0, MOST_FAULTS).map((each) => ({ label: each.message, amount: each[amount], text: spell(each) }));
  return [ranking(ranked, amount === "count" ? "running" : "faulted"), rows.length > MOST_FAULTS && quiet(`${rows.length - MOST_FAULTS} more are in the CSV.`)];
}

const spread = (label, times) => [
  figures("figures", { Median: duration(times.p50_s), "90% within": duration(times.p90_s), "99% within": duration(times.p99_s), Longest: duration(times.max_s) }),
  histogram(label, times.histogram, (seconds) => (seconds < 120 ? `${seconds} s` : duration(seconds))),
];

function cycleTimes({ cycle, held }) {
  if (cycle.count === 0) return nothing("No cycle was completed");
  const holds = held.count > 0 ? ` ${whole(held.count)} held, for a median of ${duration(held.p50_s)}.` : "";
  return [...spread("cycle time", cycle), quiet(`${whole(cycle.count)} completed, timed without holds and waits.${holds}`)];
}

function acknowledging(times) {
  const rest = [times.unacknowledged && `${times.unacknowledged} not yet`, times.untimed && `${times.untimed} after a restart, and not timed`];
  const count = quiet(`${[`${whole(times.count)} acknowledged`, ...rest].filter(Boolean).join("; ")}.`);
  return [...(times.count > 0 ? spread("time to acknowledge", times) : [nothing("Nothing to time")]), count];
}

function phases(all) {
  if (all.length === 0) return nothing("No phase was timed");
  const longest = Math.max(...all.map((phase) => phase.p90_s));
  const line = (phase) => {
    const label = capitalise(phase.step.replaceAll("_", " "));
    const text = `${duration(phase.p50_s)} · ${duration(phase.p90_s)}`;
    const pieces = [["running", phase.p50_s], ["beyond", phase.p90_s - phase.p50_s]];
    const summary = html("summary", null, html("span", null, label), html("strong", null, text), bar(text, pieces, longest));
    return html("details", null, summary, html("div", "stack", spread(label, phase), quiet(`${whole(phase.count)} timed, without ${duration(phase.held_s)} of holds.`)));
  };
  const lines = [...all].sort((a, b) => b.p50_s - a.p50_s).map(line);
  return [quiet("Median · 90% within. Touch one for its histogram."), html("div", "ranking phases", lines)];
}

function picks({ by_nest }) {
  if (by_nest.length === 0) return nothing("Nothing was picked");
  const row = (each) => ({ label: `${capitalise(each.nest)}: ${whole(each.first_try)} of ${whole(each.picks)}, retries ${whole(each.retries)}`, amount: each.first_try_rate ?? 0, text: percent(each.first_try_rate) });
  return ranking(by_nest.map(row), "running", 1);
}

function drift(watched) {
  if (watched.length === 0) return nothing("Too few cycles to tell");
  const chart = ({ label, action, unit, usual, limit, recent, drifting, trend: points }) => {
    const name = capitalise(label) + STROKES[action];
    const verdict = drifting === null ? "Too early to tell" : drifting ? "Drifting" : "Steady";
    return html(
      "div",
      "stack",
      html("p", "row", html("strong", null, name), html("span", `tag ${drifting ? "caution" : ""}`, verdict)),
      trend(name, points, limit),
      quiet(drifting === null ? capitalise(unit) : `Lately ${recent} ${unit}; usually ${usual}; limit ${limit}`),
    );
  };
  return html("div", "trends", watched.map(chart));
}

export function partCard({ part, simulated }, save, close) {
  const title = `Part ${part.id}`;
  const line = ({ at, cycle, kind, text }) =>
    html("li", kind, html("span", "quiet", at.slice(0, 19).replace("T", " ")), html("span", "quiet", cycle === null ? "" : `cycle ${cycle}`), html("span", null, text));
  const heading = html("h3", "row", title, simulated && html("span", "tag simulated", "Simulated"));
  return html(
    "section",
    "card stack",
    html("header", null, heading, saveButton(title, save), html("button", { onclick: close }, "Close")),
    html("ol", "story", part.history.map(line)),
  );
}
