// The drawing of the cell, from the side: nests along the floor, and the robot on a rail above.
// It is a diagram of the map, which knows poses by name alone, and not a picture of the real arm.

import { html, setAttributes, svg } from "./dom.js";
import { drawFloor } from "./overview/floor.js";
import { createLamps } from "./overview/lamps.js";
import { drawMachine, startingNests } from "./overview/machine.js";
import { asDrawn } from "./overview/part.js";
import { planFloor } from "./overview/plan.js";
import { createReadout } from "./overview/readout.js";
import { drawRobot } from "./overview/robot.js";
import { drawTable } from "./overview/table.js";

const CALLING = ".ov-machine[data-alarm], .ov-table[data-turn=unsure], .ov-tray[data-look]";

/**
 * Return {element, show(status)} for /api/map's `layout`. Of a status it needs `state`, `places`,
 * `robot`, `units`, `recipe` and `faults`. The element is as tall as its width calls for, unless `fill` is set:
 * then the page gives it a height, and the drawing grows or shrinks to suit.
 */
export function createOverview(layout, { animate = true, fill = false } = {}) {
  if (layout.stations.length === 0) return createLamps(layout);
  const readout = createReadout(layout);
  const drawing = svg("svg", { role: "group", "aria-label": "The cell" });
  const frame = html("div", "ov-frame", drawing);
  const element = html("div", "overview", readout.element, frame);
  element.classList.toggle("animated", animate);
  element.classList.toggle("filling", fill);
  let views = [];
  let latest = null;
  let revealed = null;
  let drawnFor = "";

  function redraw() {
    const room = { width: frame.clientWidth, height: fill ? frame.clientHeight : null };
    if (room.width === 0 || drawnFor === JSON.stringify(room)) return;
    drawnFor = JSON.stringify(room);
    const plan = planFloor(layout, room);
    const machines = layout.machines.map((machine) => drawMachine(machine, plan));
    const tables = layout.indexers.map((table) => drawTable(table, plan));
    views = [drawFloor(plan, machines, tables), (layout.has_robot || layout.robot_leads) && drawRobot(layout, plan, animate)].filter(Boolean);
    setAttributes(drawing, { viewBox: `0 0 ${plan.width} ${plan.height}`, height: Math.floor(plan.height * plan.scale) });
    if (latest) show(latest);
    drawing.replaceChildren(...views.map((view) => view.element));
  }

  function show(status) {
    latest = status;
    element.classList.toggle("dry", Boolean(status.dry));
    const places = asDrawn(status.places, startingNests(layout, status));
    for (const view of [readout, ...views]) view.show(status, places);
    revealDoubt();
  }

  /** In a drawing that scrolls, bring a new doubt or alarm into view, once. */
  function revealDoubt() {
    const doubt = drawing.querySelector(".ov-part.doubtful") ?? drawing.querySelector(CALLING);
    if (doubt && doubt !== revealed) {
      const below = doubt.getBoundingClientRect().top - frame.getBoundingClientRect().top;
      frame.scrollTop += below - frame.clientHeight / 3;
    }
    revealed = doubt;
  }

  // In the next frame, because drawing may change the very size that is being observed.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(frame);
  return { element, show };
}
