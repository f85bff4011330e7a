// One signal's row, and the force that can be put on it from there.

import { ask, typedValue } from "../../dialog.js";
import { fill, html, setAttributes } from "../../dom.js";
import { showNotice } from "../../notice.js";
import { showChoices } from "../../send.js";
import { capitalise, spell, timeLeft } from "../../words.js";

const MINUTES = [1, 5, 15, 60];

const cell = (className, ...children) => html("div", { class: className, role: "cell" }, children);

export function createRow({ name, label, device, address, output, length }) {
  return html(
    "div",
    { class: "signal", role: "row" },
    cell("what", html("strong", "", label || name), html("small", "", output ? "Output" : "Input", label ? ` ${name}` : "")),
    cell("where mono", html("small", "", device), " ", html("span", "", address)),
    cell("reading", html("strong", length ? "value text" : "value")),
    cell("health", html("span", "quality"), html("small", "why")),
    cell("age"),
    cell("changed"),
    cell("forcing"),
  );
}

export function showRow(row, signal, status, manual) {
  // The first status after the screen opens comes without signals.
  const reading = status.signals[signal.name];
  if (!reading) return;
  const force = status.forces.find((each) => each.signal === signal.name);
  // A force does not vouch for a device that is out of contact.
  const quality = reading.forced && reading.quality === "good" ? "forced" : reading.quality;
  const forcedBy = force ? `reads ${spell(force.actual)}, ${timeLeft(force.left_s)} left` : "by the dry cycle";
  fill(row, {
    ".value": reading.value === null ? "?" : spell(reading.value),
    ".quality": capitalise(quality),
    ".why": quality === "forced" ? forcedBy : reading.problem,
    ".age": ago(reading.age_ms),
    ".changed": ago(reading.changed_ms),
  });
  // A row has room for only three lines of text.
  if (signal.length) setAttributes(row.querySelector(".value"), { title: spell(reading.value) });
  setAttributes(row, { "data-quality": quality, "data-on": reading.value === true });
  showChoices(row.querySelector(".forcing"), forcing(signal, reading, force, manual));
}

function ago(ms) {
  if (ms === null) return "–";
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60000) return `${Math.floor(ms / 1000)} s`;
  return ms < 3600000 ? `${Math.floor(ms / 60000)} min` : `${Math.floor(ms / 3600000)} h`;
}

function forcing(signal, reading, force, manual) {
  if (force) return [{ label: "Unforce", path: "/api/commands/unforce", body: { signal: signal.name } }];
  if (!manual?.forceable.has(signal.name)) return [];
  const { refusal } = manual;
  const onPress = () => (refusal ? showNotice("Force refused.", refusal) : askForce(signal, reading));
  return [{ label: "Force", role: "engineer", refusal, onPress }];
}

function askForce(signal, { value }) {
  const { name, label, bit } = signal;
  const levels = [true, false].map((level) => ({ label: spell(level), value: level }));
  const input = bit ? { choices: levels, value: !value } : typedValue(signal, value);
  const lengths = MINUTES.map((minutes) => ({ label: `${minutes} min`, value: minutes }));
  ask({
    title: `Force ${label || name}`,
    text: "The cell will believe this value instead of its sensor, and cannot go back to Production until the force has gone.",
    fields: [
      { name: "value", label: "Value", ...input },
      { name: "minutes", label: "For", choices: lengths, value: 5 },
    ],
    command: { label: "Force", role: "engineer", path: "/api/commands/force", body: (given) => ({ signal: name, ...given }) },
  });
}
