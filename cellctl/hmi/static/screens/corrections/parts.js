// Every part in the ledger, each with a way to correct its condition.

import { ask } from "../../dialog.js";
import { fill, html, syncList } from "../../dom.js";
import { commandButton, setCommand } from "../../send.js";
import { capitalise, spellCondition, spellHistory, spellOperations } from "../../words.js";

const CONDITIONS = ["raw", "in_process", "finished", "suspect"];

export function createParts() {
  const list = html("ul");
  const nothing = html("p", "empty", "The ledger has no parts.");
  const heading = html("div", "toolbar", html("h2", "", "Parts"));
  const element = html("section", { class: "card stack", "aria-label": "Parts" }, heading, list, nothing);

  function show({ places }) {
    const occupied = places.filter((place) => place.part).sort((a, b) => a.part.id - b.part.id);
    nothing.hidden = occupied.length > 0;
    syncList(list, occupied, { key: (place) => place.part.id, create: createRow, update: showRow });
  }

  return { element, show };
}

function createRow() {
  const facts = html("div", null, html("strong", "part"), html("p", "hint"), html("p", "hint operations"), html("p", "problem"));
  return html("li", null, facts, commandButton({ label: "Correct", role: "engineer" }));
}

function showRow(row, { part, label, kind }) {
  fill(row, {
    ".part": `Part ${part.id}, ${spellCondition(part.condition)}`,
    ".hint": kind === "former" ? `${label}, which is no longer in the map` : capitalise(label),
    ".operations": [spellOperations(part), spellHistory(part)].filter(Boolean).join(". "),
    ".problem": part.question ? `In question: ${part.question}` : part.uncertain ? "Its place is uncertain" : "",
  });
  setCommand(row.querySelector("button"), { onPress: () => askForCondition(part) });
}

function askForCondition({ id, condition }) {
  const choices = CONDITIONS.map((value) => ({ value, label: capitalise(spellCondition(value)) }));
  ask({
    title: `Correct part ${id}`,
    text: `The ledger has it as ${spellCondition(condition)}. A new condition stops a cycle that is under way.`,
    fields: [{ name: "condition", label: "Condition", choices, value: condition }],
    command: {
      label: "Save condition",
      path: "/api/commands/set_condition",
      role: "engineer",
      steady: true,
      body: (values) => ({ part: id, ...values }),
    },
  });
}
