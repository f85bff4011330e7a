// What an operator may say about a tray. The robot acts on it unchecked, so each is asked twice.

import { ask } from "../../dialog.js";
import { capitalise } from "../../words.js";

const load = (tray, label, body) => ({ label, path: "/api/commands/load_tray", steady: true, body: (values) => ({ place: tray.name, ...body?.(values) }) });

export function askForSwap(tray, { pockets }) {
  const holds = tray.parts_arrive ? `A raw part lies in each of its ${pockets.length} pockets` : `All of its ${pockets.length} pockets are empty`;
  ask({
    title: `Has the ${tray.label} been swapped?`,
    text: `${holds}, and the robot may use them. What was known of the old tray is forgotten.`,
    command: load(tray, tray.parts_arrive ? "Yes, it is full" : "Yes, it is empty"),
  });
}

export function askForCount(tray, { pockets }) {
  const kind = tray.parts_arrive ? "raw" : "finished";
  ask({
    title: `The ${tray.label} is partly filled`,
    text: `Its ${kind} parts must lie in the first pockets, counted a row at a time from pocket 1. All the others must be empty.`,
    fields: [{ name: "parts", label: `${capitalise(kind)} parts, 0 to ${pockets.length}`, type: "number", min: 0, max: pockets.length, step: 1, required: true }],
    command: load(tray, "Save count", (values) => values),
  });
}

export function askForPocket(tray, pocket, state) {
  const states = [tray.parts_arrive && "raw", "empty", "finished", "unknown"].filter(Boolean);
  const choices = states.map((value) => ({ value, label: capitalise(value) }));
  ask({
    title: `Pocket ${pocket} of the ${tray.label}`,
    text: `The ledger has it as ${state}. Look at it, and say what is there. The robot leaves an unknown pocket alone.`,
    fields: [{ name: "state", label: "It is", choices, value: states.includes(state) ? state : "unknown" }],
    command: { label: "Save pocket", path: "/api/commands/set_pocket", steady: true, body: (values) => ({ place: tray.name, pocket, ...values }) },
  });
}
