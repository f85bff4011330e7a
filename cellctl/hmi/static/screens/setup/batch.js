// The count of the batch, and beginning another.

import { ask } from "../../dialog.js";
import { fill, html } from "../../dom.js";
import { showNotice } from "../../notice.js";
import { commandButton, setCommand } from "../../send.js";
import { isAtRest } from "../../states.js";

export function createBatch() {
  const figure = (label, name) => html("div", "", html("dt", "hint", label), html("dd", name));
  const begin = commandButton({ label: "New batch" });
  const counts = html("div", "counts", html("dl", "", figure("Good", "good"), figure("In process", "in-process")), begin);
  const element = html("section", { class: "card stack", "aria-label": "Batch" }, html("h2", "caption"), counts, html("p", "hint ended"));

  function show(status) {
    const { number, good, in_process: inProcess, ended } = status.batch;
    const refusal = isAtRest(status) ? null : "Stop the cell first.";
    fill(element, {
      h2: `Batch ${number}`,
      ".good": good,
      ".in-process": inProcess,
      ".ended": ended ? "It has ended. The next Start begins another." : "",
    });
    setCommand(begin, { refusal, onPress: () => (refusal ? showNotice("New batch refused.", refusal) : askForBatch(status.batch)) });
  }

  return { element, show };
}

function askForBatch({ number, good }) {
  ask({
    title: "Begin a new batch?",
    text: `Batch ${number} ends with ${good} good, and the count begins again from 0.`,
    command: { label: "Begin batch", path: "/api/commands/new_batch", steady: true },
  });
}
