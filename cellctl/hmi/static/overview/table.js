// An index table, unrolled: one platter under its positions, which a turn moves each part along.

import { html, setAttributes, setText, svg } from "../dom.js";
import { runsOf } from "./bays.js";
import { words } from "./fittings.js";
import { LEVEL } from "./plan.js";

/** Return {look, text}, where `look` is still, turning or unsure. */
export function describeTable({ name }, status) {
  const { stage, in_position: inPosition } = status.units?.[`indexer:${name}`] ?? {};
  if (stage === "unsure") return { look: "unsure", text: inPosition === false ? "Out of position" : "May have turned" };
  if (stage && stage !== "still") return { look: "turning", text: "Turning" };
  if (inPosition) return { look: "still", text: "In position" };
  return { look: "unsure", text: inPosition === false ? "Out of position" : "Position unknown" };
}

export function drawTable(table, plan) {
  const runs = runsOf(plan.bays).filter(([bay]) => bay.table === table);
  const captions = runs.map(() => html("p", "ov-station"));
  const element = svg("g", { class: "ov-table", "data-table": table.name }, runs.map((run, at) => drawRun(run, plan, captions[at])));

  function show(status) {
    const { look, text } = describeTable(table, status);
    setAttributes(element, { "data-turn": look });
    for (const caption of captions) setText(caption, `${table.label} · ${text}`);
  }

  return { element, show };
}

function drawRun(run, { bayWidth }, caption) {
  const { machine, row, x } = run[0];
  const width = run.filter((bay) => bay.nest).length * bayWidth - 6;
  const chevrons = Array.from({ length: Math.floor(width / 24) }, (_, at) => `M${at * 24 + 12} ${LEVEL.floor - 8}l4 3l-4 3`);
  return svg(
    "g",
    { transform: `translate(${x - bayWidth / 2 + 3} ${row * LEVEL.row})` },
    svg("rect", { class: "ov-platter", y: LEVEL.floor - 10, width, height: 10, rx: 5 }),
    svg("path", { class: "ov-arrow", d: chevrons.join("") }),
    !machine && words({ y: LEVEL.floor, width, height: 16 }, caption), // a machine's own name is there
  );
}
