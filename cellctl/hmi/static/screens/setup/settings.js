// The values that people enter, each with what it takes.

import { ask, typedValue } from "../../dialog.js";
import { fill, html, syncList } from "../../dom.js";
import { commandButton, setCommand } from "../../send.js";
import { capitalise, spell } from "../../words.js";

const LONGEST_TEXT = 100; // as in model/settings/recipes.py

export function createSettings() {
  const list = html("ul");
  const element = html("section", { class: "card stack", "aria-label": "Settings" }, html("h2", "caption", "Settings"), list);

  function show({ settings }) {
    element.hidden = settings.length === 0;
    syncList(list, settings, {
      key: ({ name }) => name,
      create: () => html("li", "", html("div", "", html("strong"), html("p", "hint")), html("p", "value"), commandButton({ label: "Change" })),
      update(row, setting) {
        const hints = [capitalise(spellLimits(setting)), setting.role === "engineer" && "Engineers only"];
        fill(row, { strong: capitalise(setting.label), ".hint": hints.filter(Boolean).join(" · "), ".value": spellValue(setting) });
        setCommand(row.lastChild, { role: setting.role, onPress: () => askForValue(setting) });
      },
    });
  }

  return { element, show };
}

const withUnit = (text, unit) => (unit ? `${text} ${unit}` : text);
const spellValue = ({ value, unit }) => withUnit(typeof value === "boolean" ? spell(value) : String(value), unit);

function spellLimits({ min, max, unit, choices }) {
  if (min === null && max === null) return choices.join(", ");
  return withUnit(min === null ? `at most ${max}` : max === null ? `at least ${min}` : `${min} to ${max}`, unit);
}

function fieldFor(setting) {
  const { type, value, min, max, choices } = setting;
  if (type === "bool") return { choices: [true, false].map((each) => ({ label: spell(each), value: each })), value };
  if (choices.length > 0) return { choices: choices.map((each) => ({ label: each, value: each })), value };
  if (type === "text") return typedValue({ length: LONGEST_TEXT }, value);
  const label = capitalise(spellLimits(setting)) || "Value";
  return { ...typedValue({}, value), label, min, max, step: type === "integer" ? 1 : "any" };
}

function askForValue(setting) {
  ask({
    title: capitalise(setting.label),
    text: `It is now ${setting.value === "" ? "empty" : spellValue(setting)}. The program uses a new value the next time that it looks.`,
    fields: [{ name: "value", label: "Value", ...fieldFor(setting) }],
    command: {
      label: "Save setting",
      path: "/api/commands/set_setting",
      role: setting.role,
      steady: true,
      body: ({ value }) => ({ setting: setting.name, value }),
    },
  });
}
