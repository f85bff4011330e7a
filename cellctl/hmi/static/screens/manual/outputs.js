// Single outputs, each with its read-back.

import { ask, typedValue } from "../../dialog.js";
import { fill, html, setAttributes, setText, syncList } from "../../dom.js";
import { showChoices } from "../../send.js";
import { spell } from "../../words.js";

const MOST_SHOWN = 24;
const SEARCH_FROM = 9;

export function createOutputs(layout, toCommand) {
  const signals = new Map(layout.signals.map((signal) => [signal.name, signal]));
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search outputs", oninput: draw });
  const [list, more] = [html("ul"), html("p", "quiet")];
  const element = html("section", { class: "card stack outputs", "aria-label": "Outputs" }, html("h2", "caption", "Outputs"), search, list, more);
  let [controls, status] = [{}, null];

  function draw() {
    const all = Object.keys(controls).map((name) => signals.get(name));
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = ({ name, label, address }) => words.every((word) => `${name} ${label} ${address}`.toLowerCase().includes(word));
    const found = all.filter(matches);
    element.hidden = all.length === 0;
    search.hidden = all.length < SEARCH_FROM;
    syncList(list, found.slice(0, MOST_SHOWN), { key: ({ name }) => name, create: createRow, update: showRow });
    more.hidden = found.length > 0 && found.length <= MOST_SHOWN;
    setText(more, found.length ? `And ${found.length - MOST_SHOWN} more: search for them.` : "No output matches.");
  }

  function showRow(row, signal) {
    const value = status.signals[signal.name]?.value ?? null;
    fill(row, { ".value": value === null ? "?" : spell(value) });
    setAttributes(row, { "data-on": value === true });
    const commands = controls[signal.name].map(toCommand).map((command) => withValue(command, signal, value));
    showChoices(row.querySelector(".segments"), commands, "moves");
  }

  return {
    element,
    show(latestControls, latestStatus) {
      [controls, status] = [latestControls, latestStatus];
      draw();
    },
  };
}

function createRow({ name, label, device, address, length }) {
  const what = html("p", "", html("strong", "", label || name), html("small", "mono quiet", `${device} ${address}`));
  return html("li", length ? "text" : "", what, html("strong", "value"), html("div", "segments"));
}

/** A number or text has to be asked for first. */
function withValue(command, { name, label, length }, value) {
  if ("value" in command.body) return command;
  const onPress = () =>
    ask({
      title: `Set ${label || name}`,
      text: command.refusal,
      fields: [{ name: "value", label: "Value", ...typedValue({ length }, value) }],
      command: { ...command, label: "Set", steady: false, body: (given) => ({ ...command.body, ...given }) },
    });
  return { ...command, onPress };
}
