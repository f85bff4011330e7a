// The overview: the cell, and beside it whatever needs a hand.

import { html } from "../dom.js";
import { createOverview } from "../overview.js";
import { isWarning } from "../priority.js";
import { showChoices } from "../send.js";
import { createFaultCards } from "./home/faults.js";
import { createRecovery } from "./home/recovery.js";
import { createSwaps } from "./home/swaps.js";

export function open(root, { layout }) {
  const overview = createOverview(layout, { fill: true });
  const faults = createFaultCards();
  const recovery = createRecovery(layout);
  const swaps = createSwaps(layout);
  const repairs = createRepairs();
  const work = html("div", "work stack", faults.element, recovery.element, swaps.element);
  root.append(work, html("div", "cell", html("section", "card", overview.element), repairs.element));

  function show(status) {
    // A warning may stand for weeks and needs no hand here: the header and Alarms show it.
    const pressing = { ...status, faults: status.faults.filter((fault) => !isWarning(fault)) };
    for (const view of [overview, faults, recovery, swaps, repairs]) view.show(pressing);
    work.hidden = [faults, recovery, swaps].every(({ element }) => element.hidden);
    faults.reveal();
    recovery.reveal();
  }

  return { show };
}

/** What a pair of hands would do to the simulated cell. */
function createRepairs() {
  const choices = html("div", "choices");
  const element = html("section", "repairs", html("h2", "caption", "Fix the simulated cell"), choices);

  function show({ sim_actions }) {
    const repairs = sim_actions.filter((action) => action.repair);
    const toChoice = ({ id, label }) => ({ label, path: `/api/sim/${encodeURIComponent(id)}` });
    element.hidden = repairs.length === 0;
    showChoices(choices, repairs.map(toChoice), "simulated");
  }

  return { element, show };
}
