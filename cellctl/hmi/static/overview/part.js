// A part, wherever it is: its number inside, its condition as its fill, and doubt as an amber halo.

import { setAttributes, setText, svg } from "../dom.js";
import { capitalise, spellCondition, spellHistory, spellOperations } from "../words.js";

/** Centred on its parent's origin. */
export function drawPart() {
  const number = svg("text", { class: "ov-number", y: 0.5 });
  const details = svg("title");
  const element = svg(
    "g",
    "ov-part",
    details,
    svg("rect", { class: "ov-halo", x: -27, y: -23, width: 54, height: 46, rx: 10 }),
    svg("rect", { class: "ov-body", x: -20, y: -16, width: 40, height: 32, rx: 4 }),
    svg("rect", { class: "ov-component", x: -20, y: -22, width: 40, height: 7, rx: 2 }),
    number,
    svg("g", { class: "ov-query", transform: "translate(29 17)" }, svg("circle", { r: 10 }), svg("text", { y: 0.5 }, "?")),
  );

  function show(place) {
    const part = place?.part;
    // A sensor may see a part that the ledger has not been told of, as at an infeed.
    const unlisted = !part && place?.kind === "nest" && place.sensed;
    const digits = String(part?.id ?? "");
    setText(number, digits.length > 5 ? `…${digits.slice(-4)}` : digits);
    setText(details, part ? [`Part ${part.id}, ${spellCondition(part.condition)}`, spellOperations(part), spellHistory(part)].filter(Boolean).join(". ") : "");
    setAttributes(number, { "font-size": [17, 17, 17, 15, 12][digits.length] ?? 10 });
    setAttributes(element, { "data-condition": part?.condition ?? (unlisted ? "unlisted" : "none") });
    element.classList.toggle("joined", part?.components?.length > 0);
    element.classList.toggle("doubtful", inDoubt(place));
  }

  return { element, show };
}

/**
 * The places by name, with a part in mid-handover where the jaws show it to be. The ledger moves it
 * only at the proof, which comes after the lift. A part in doubt stays where the ledger has it.
 * The ledger also calls a part suspect until its machine is seen to start. That is normal for the
 * nests in `starting`, so their parts are drawn as in process. A question about a whole tray or
 * table is put at one place, but casts no doubt on a part there: the tray or the table shows it.
 */
export function asDrawn(stated, starting) {
  const places = stated.map((place) => (place.answers?.length > 0 && place.answers.every(isAboutAUnit) ? { ...place, problem: null } : place));
  const begun = (place) => ({ ...place, part: { ...place.part, condition: "in_process" } });
  const drawn = new Map(places.map((place) => [place.name, place.part?.begun && starting.includes(place.name) ? begun(place) : place]));
  for (const giver of places) {
    const taker = drawn.get(giver.part?.toward);
    if (!taker || taker.part || inDoubt(giver)) continue;
    if (taker.kind === "gripper" ? taker.jaws === "holding" : giver.jaws === "open") {
      drawn.set(taker.name, { ...taker, part: giver.part, unproved: true });
      drawn.set(giver.name, { ...giver, part: null, sensed: null });
    }
  }
  return drawn;
}

export const isAboutAUnit = ({ command }) => ["load_tray", "tray_unchanged", "table_turned"].includes(command);

/** A part's serial number in at most so many letters, keeping its end, where two differ. */
export function spellSerial(part, most) {
  const letters = [...(part?.serial ?? "")];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : letters.join("");
}

/** Between two machines, the latest operation says more than "in process". */
function spellProgress({ condition, operations = [], begun, components = [] }) {
  if (condition === "raw" && components.length > 0) return "joined";
  const between = condition === "in_process" && operations.length > 0 && !begun;
  return between ? `${operations[operations.length - 1]} done` : spellCondition(condition);
}

export const inDoubt = (place) => Boolean(place?.problem || place?.part?.uncertain || place?.part?.question);

/** "Part 7, raw", or what there is to say of a place without one. `brief` leaves out "Part 7". */
export function describeContents(place, { brief = false } = {}) {
  const part = place?.part;
  const known = place?.unproved ? "arriving" : part && `${spellProgress(part)}${part.question ? "?" : ""}`;
  const condition = part?.uncertain ? "uncertain" : known;
  if (part) return brief ? capitalise(condition) : `Part ${part.id}, ${condition}`;
  if (place?.problem) return "Not settled";
  const sensed = place?.kind === "nest" ? place.sensed : place?.jaws === "holding";
  return sensed ? "Part sensed" : "Empty";
}

/** "4 raw", "3 of 4 raw" or "1 of 4 in doubt", of places that are worked together. */
export function describeSeveral(places) {
  const some = (count, text) => `${count}${count < places.length ? ` of ${places.length}` : ""} ${text}`;
  const doubts = places.filter(inDoubt).length;
  if (doubts > 0) return some(doubts, "in doubt");
  const filled = places.map((place) => describeContents(place, { brief: true })).filter((text) => text !== "Empty");
  if (filled.length === 0) return "Empty";
  const text = filled[0].replace(/^Part /, "");
  return some(filled.length, new Set(filled).size > 1 ? "parts" : text.charAt(0).toLowerCase() + text.slice(1));
}
