// The parts that were found, each with its facts, its history and its components.

import { html } from "../../dom.js";
import { capitalise } from "../../words.js";
import { saveButton, second } from "./cards.js";

const nameOf = ({ id, serial }) => (serial === null ? `Part ${id}` : `Part ${id}, serial number ${serial}`);

/** `actions` has `save(number)`, `show(number)` and `close()`. */
export function partsCard({ part, parts = [part], simulated }, actions) {
  const several = parts.length > 1;
  const title = several ? `${parts.length} parts have the serial number ${parts[0].serial}` : nameOf(parts[0]);
  const heading = html("h3", "row", title, simulated && html("span", "tag simulated", "Simulated"));
  return html(
    "section",
    "card stack part",
    html("header", null, heading, saveButton(title, () => actions.save(parts[0].id)), html("button", { onclick: actions.close }, "Close")),
    several ? parts.map((each) => folded(nameOf(each), account(each, actions.show))) : account(parts[0], actions.show),
  );
}

const folded = (title, body) => html("details", null, html("summary", null, title), html("div", "stack part", body));

/** A component is given no `show`, since the part that it joined is on the screen already. */
function account(part, show) {
  const whole = show && part.joined_to;
  return [
    facts(part),
    whole && html("button", { onclick: () => show(whole.id) }, `Joined to: ${nameOf(whole)}`),
    ...part.components.map((each) => folded(`Component: ${nameOf(each)}`, account(each))),
    html("ol", "story", part.history.map(line)),
  ];
}

function facts({ outcome, recipe, batch, origin, pocket, operations, machines, data }) {
  const known = { Outcome: capitalise(outcome?.replace("_", " ") ?? "in the cell"), Recipe: recipe, Batch: batch, "Came in at": origin, "Put into": pocket, Operations: operations?.join(", "), Machines: machines.join(", ") };
  const named = [...Object.entries(known).filter(([, value]) => value), ...Object.entries(data)];
  return html("dl", "facts", named.map(([name, value]) => html("div", null, html("dt", null, name), html("dd", null, String(value)))));
}

function line({ at, cycle, kind, text, id, fault = id }, index, lines) {
  const isNew = cycle !== null && cycle !== lines[index - 1]?.cycle;
  return html(
    "li",
    kind,
    html("span", "quiet", second(at)),
    isNew ? html("a", { class: "quiet", href: `#/cycles/${cycle}` }, `cycle ${cycle}`) : html("span"),
    fault ? html("a", { href: `#/faults/${fault}` }, text) : html("span", null, text),
  );
}
