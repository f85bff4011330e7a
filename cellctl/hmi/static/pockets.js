// A tray in words, and the mark of each pocket, for the overview and the Trays screen alike.

import { setAttributes, setText, svg } from "./dom.js";

// In a box from -10 to 10. Each state has a shape of its own, so that none depends on its shade.
const SHAPES = {
  raw: "M-7.5 0a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z",
  empty: "M-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0z",
  finished: "M-7-7h14v14h-14z",
  suspect: "M0-8.5l8.5 16h-17z",
  skipped: "M-5.5-5.5l11 11m0-11l-11 11",
  unknown: "M0-9.5l9.5 9.5l-9.5 9.5l-9.5-9.5z",
  working: "M-8-3v-5h5M3-8h5v5M8 3v5h-5M-3 8h-5v-5",
};

export const POCKET_STATES = Object.keys(SHAPES);
export const spellPocket = (state) => (state === "working" ? "robot there" : state);

export const traysOf = (layout) => layout.stations.flatMap(({ nests }) => nests).filter(({ holds }) => holds === "tray");
export const trayStatus = (status, { name }) => status.units?.[`nest:${name}`] ?? { rows: 1, columns: 1, pockets: [] };

/** The ledger has a pocket as unknown all through a handover, which is no reason for concern. */
export function pocketsOf({ pockets, pocket }, status) {
  const isWorking = status.state === "execute";
  return pockets.map((state, at) => (isWorking && at + 1 === pocket ? "working" : state));
}

export function drawPocket(state = "empty") {
  const [shape, query] = [svg("path"), svg("text", { y: 0.5 })];
  const element = svg("g", "pocket-mark", shape, query);

  function show(next) {
    setAttributes(element, { "data-pocket": next });
    setAttributes(shape, { d: SHAPES[next] });
    setText(query, next === "unknown" ? "?" : "");
  }

  show(state);
  return { element, show };
}

/** Return {text, note, look}: what matters most, its drawer, and whether it is in "doubt" or "wanted" for a swap. */
export function describeTray({ swap, parts_arrive }, { pockets, present, locked, spent, in_doubt: inDoubt }) {
  const lock = !swap?.lock ? "" : ({ true: ", locked", false: ", unlocked" }[locked] ?? ", lock?");
  const note = swap && present ? `In${lock}` : "";
  if (swap && present === false) return { text: "Pulled out", note, look: spent ? null : "doubt" };
  if (swap && !present) return { text: "In or out?", note, look: "doubt" };
  if (inDoubt) return { text: "In doubt", note, look: "doubt" };
  if (spent) return locked ? { text: "Spent", note } : { text: "Swap me", note, look: "wanted" };
  const count = pockets.filter((state) => state === (parts_arrive ? "raw" : "empty")).length;
  return { text: `${count} ${parts_arrive ? "raw" : "free"}`, note };
}

/** The trays that are waiting for a person. */
export const traysWanting = (layout, status) => traysOf(layout).filter((tray) => describeTray(tray, trayStatus(status, tray)).look);
