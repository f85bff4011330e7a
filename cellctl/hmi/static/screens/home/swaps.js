// A tray with no switch cannot be seen being swapped, so once it is spent somebody has to say so.

import { html, linkButton, syncList } from "../../dom.js";
import { trayStatus, traysOf } from "../../pockets.js";
import { commandButton, setCommand } from "../../send.js";
import { askForSwap } from "../trays/statements.js";

export function createSwaps(layout) {
  const unswitched = traysOf(layout).filter(({ swap }) => !swap);
  const list = html("div", "stack");
  const element = html("section", { class: "swaps card stack", "aria-label": "Trays to swap" }, html("h2", "caption", "Trays to swap"), list);

  function show(status) {
    const isDue = ({ spent, in_doubt: inDoubt }) => spent && !inDoubt; // one in doubt has its question
    const due = unswitched.filter((tray) => isDue(trayStatus(status, tray)));
    element.hidden = due.length === 0;
    syncList(list, due, {
      key: ({ name }) => name,
      create({ label }) {
        const choices = html("div", "choices", commandButton({ label: "Swapped", steady: true }), linkButton("#/trays", "Partly filled"));
        return html("div", "stack", html("h3", "next", `The ${label} is spent. Swap it, and then say so.`), choices);
      },
      update(item, tray) {
        const unit = trayStatus(status, tray);
        setCommand(item.querySelector("button"), { refusal: unit.refusal, onPress: () => askForSwap(tray, unit) });
      },
    });
  }

  return { element, show };
}
