// What the program had shown by the cursor. It takes the timing diagram's place on request.

import { html, setAttributes } from "../../dom.js";
import { bulkNests, createShown } from "../../shown.js";
import { elapsed } from "../../words.js";
import { indexAt } from "./playhead.js";

export function createShownAtCursor({ layout, shown, keyframes }, playhead, diagram) {
  const view = createShown(layout);
  const element = html("div", { class: "recorded", hidden: true }, view.element);
  const label = bulkNests(layout).length > 0 ? "Candidates" : "Shown";
  const button = html("button", { class: "reveal", "aria-pressed": "false", hidden: shown.length === 0, onclick: toggle }, label);

  function toggle() {
    if (!element.hidden) return reveal(false);
    reveal(true);
    if (playhead.at < shown[0].at_us) playhead.scrub(shown[0].at_us);
  }

  function reveal(on) {
    [element.hidden, diagram.hidden] = [!on, on];
    setAttributes(button, { "aria-pressed": String(on) });
    show();
  }

  function show() {
    if (element.hidden) return;
    const sofar = shown.slice(0, indexAt(shown, playhead.at) + 1);
    const latest = new Map(sofar.map(({ topic, data, at_us }) => [topic, { data, when: `at ${elapsed(at_us)}` }]));
    view.show(keyframes[indexAt(keyframes, playhead.at)]?.places ?? [], latest);
  }

  return { element, button, reveal, show };
}
