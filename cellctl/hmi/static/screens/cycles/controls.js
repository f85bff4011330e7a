// The scrubber, its buttons and its keys.

import { html, setAttributes, setText, svg } from "../../dom.js";
import { elapsed } from "../../words.js";

const ICONS = {
  Play: "M7 4l13 8-13 8z",
  Pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  "Previous change": "M5 5h3v14H5zM19 5v14L9 12z",
  "Next change": "M16 5h3v14h-3zM5 5v14l10-7z",
  "Zoom out": "M4 10.5h16v3H4z",
  "Zoom in": "M4 10.5h16v3H4zM10.5 4h3v6.5h-3zM10.5 13.5h3V20h-3z",
  "Previous cycle": "M15 3l2 2-7 7 7 7-2 2-9-9z",
  "Next cycle": "M9 3L7 5l7 7-7 7 2 2 9-9z",
};

export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 24 24" }, svg("path", { d: ICONS[name] }));

const button = (name, onclick) => html("button", { "aria-label": name, title: name, onclick }, icon(name));

export function createControls(playhead) {
  const play = button("Play", () => playhead.toggle());
  const clock = html("output", { class: "clock", "aria-live": "off", "aria-label": "Time into the cycle" });
  const slider = html("input", {
    type: "range",
    "aria-label": "Scrubber",
    max: playhead.end,
    oninput: () => playhead.scrub(slider.valueAsNumber),
  });
  play.classList.add("primary");
  const element = html(
    "div",
    "transport",
    button("Previous change", () => playhead.step(-1)),
    play,
    button("Next change", () => playhead.step(1)),
    slider,
    clock,
    button("Zoom out", () => playhead.zoom(1 / 2)),
    button("Zoom in", () => playhead.zoom(2)),
  );

  function show() {
    const action = playhead.playing ? "Pause" : "Play";
    setAttributes(play, { "aria-label": action, title: action });
    setAttributes(play.querySelector("path"), { d: ICONS[action] });
    setText(clock, elapsed(playhead.at));
    setAttributes(slider, { "aria-valuetext": clock.textContent });
    slider.value = playhead.at;
  }
  return { element, show };
}

export function takeKey(playhead, event) {
  const nudge = (direction) =>
    event.shiftKey ? playhead.step(direction) : playhead.scrub(playhead.at + (direction * playhead.span) / 100);
  const action = {
    ArrowLeft: () => nudge(-1),
    ArrowRight: () => nudge(1),
    Home: () => playhead.scrub(0),
    End: () => playhead.scrub(playhead.end),
    "+": () => playhead.zoom(2),
    "=": () => playhead.zoom(2),
    "-": () => playhead.zoom(1 / 2),
    " ": event.target.closest("button") ? null : () => playhead.toggle(),
  }[event.key];
  if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}
