// A machine: a housing round its nests, a door in its roof, and a bay for what it signals.

import { html, setAttributes, setText, svg } from "../dom.js";
import { runsOf } from "./bays.js";
import { drawDoor, drawPlate, words } from "./fittings.js";
import { LETTER, LEVEL } from "./plan.js";

const STAGES = { idle: "Idle", starting: "Starting", running: "In cycle" };
// In full, and for a narrow bay.
const DOORS = {
  open: ["Door open", "Door open"],
  shut: ["Door shut", "Door shut"],
  opening: ["Door opening", "Opening"],
  shutting: ["Door shutting", "Shutting"],
  unknown: ["Door unknown", "Door?"],
};

const statusOf = (status, { name }) => status.units?.[`machine:${name}`] ?? {};

/** The names of the nests whose machine is being started. */
export const startingNests = (layout, status) =>
  layout.machines.flatMap((machine) => (statusOf(status, machine).stage === "starting" ? machine.nests : []));

export function drawMachine(machine, plan) {
  const bays = plan.bays.filter((bay) => bay.machine === machine);
  const signals = drawSignals(bays.find((bay) => !bay.nest), plan);
  const housings = runsOf(bays).map((run) => drawHousing(run, plan));
  const element = svg("g", { class: "ov-machine", "data-machine": machine.name }, housings, signals.element);

  function show(status) {
    const unit = statusOf(status, machine);
    const door = machine.door ? (unit.door ?? "unknown") : null;
    const { look, text } = describeWork(unit);
    setAttributes(element, { "data-work": look, "data-door": door, "data-alarm": unit.alarm === true });
    signals.show(unit, text, door);
  }

  return { element, show };
}

function describeWork({ stage, running }) {
  if (stage === "unsure") return { look: "unsure", text: "May be running" };
  if (running) return { look: "running", text: "Running" };
  return running === false ? { look: "still", text: STAGES[stage] } : { look: "unsure", text: "Unknown" };
}

/** A machine that is wider than a row has a housing in each. */
function drawHousing(run, { bayWidth }) {
  const { machine, row, x } = run[0];
  const nests = run.filter((bay) => bay.nest).length;
  const box = { x: 3, y: LEVEL.roof, width: run.length * bayWidth - 6, height: LEVEL.floor - LEVEL.roof, rx: 3 };
  const doorway = { transform: `translate(${(nests * bayWidth) / 2} 0)` };
  const reach = ((nests - 1) * bayWidth) / 2 + Math.min(48, bayWidth / 2 - 7);
  return svg(
    "g",
    { transform: `translate(${x - bayWidth / 2} ${row * LEVEL.row})` },
    svg("rect", { class: "ov-housing", ...box }),
    nests > 0 && svg("g", doorway, drawDoor("ov-hatch", reach)),
  );
}

function drawSignals({ machine, row, x }, plan) {
  const [work, doorway] = [html("p", "ov-label"), html("p", "ov-contents ov-doorway")];
  const [alarm, attention] = [html("p", "ov-alarm", "Alarm"), html("p", "ov-attention", "Attention")];
  const clear = html("p", { class: "ov-clear", hidden: !machine.robot_clear });
  const width = Math.min(120, plan.bayWidth - 12);
  const box = { x: -width / 2, y: LEVEL.roof + 3, width, height: LEVEL.floor - LEVEL.roof - 6 };
  const element = svg(
    "g",
    { transform: `translate(${x} ${row * LEVEL.row})` },
    words(box, html("div", "ov-flags", html("p", "ov-spindle"), alarm, attention, clear)),
    drawPlate(plan, work, doorway),
  );

  function show(unit, text, door) {
    setText(work, text);
    setText(doorway, DOORS[door]?.[Number(plan.bayWidth < 13 * LETTER)] ?? "");
    setText(clear, { true: "Robot clear", false: "Not clear" }[unit.robot_clear] ?? "Clear?");
    [alarm.hidden, attention.hidden] = [!unit.alarm, !unit.attention];
    element.classList.toggle("ov-flagged", Boolean(unit.alarm || unit.attention));
  }

  return { element, show };
}
