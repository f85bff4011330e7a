// The gantry, drawn as SVG polygons. Drag, or use the arrow keys, to go round it.

import { setAttributes, setText, svg } from "../../dom.js";
import { boundsOf, camera, facesOf } from "./camera.js";
import { BED, boxesOf, CENTRE, ENVELOPE, pathOf, shadowOf } from "./model.js";

const FRONT = { yaw: 0.36, pitch: 0.28 };
const DISTANCE_MM = 4200;
const MARGIN_MM = 40;
const PITCH = [0.02, 1.2]; // always from above, so the bed hides nothing
const RADIANS_PER_PX = 0.008;
const ARROWS = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };

// Hue, saturation and lightness. Only the part has a colour, so that the eye follows it.
const MATERIALS = {
  bed: [210, 8, 76],
  frame: [210, 10, 68],
  steel: [210, 9, 52],
  nest: [210, 10, 50],
  carriage: [210, 16, 32],
  ram: [210, 10, 80],
  jaw: [210, 16, 20],
  part: [178, 48, 42],
};

const spell = (points) => points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

export function createScene(machine) {
  const [bed, solids] = [svg("g"), svg("g", "solids")];
  const [shadow, path] = [svg("polygon", "shade"), svg("polyline", "way")];
  const stands = [machine.source, machine.destination];
  const labels = stands.map(() => svg("text"));
  const element = svg(
    "svg",
    {
      class: "scene",
      tabindex: 0,
      role: "img",
      "aria-label": "The gantry in 3D. Drag it, or use the arrow keys, to turn it.",
    },
    [bed, shadow, path, solids, ...labels],
  );
  const angles = { ...FRONT };
  let now = machine.now;
  let drawn = null;

  function draw() {
    const wanted = JSON.stringify([angles, now]);
    if (wanted === drawn) return;
    drawn = wanted;
    const view = camera(angles, CENTRE, DISTANCE_MM);
    const { left, right, top, bottom } = boundsOf(ENVELOPE.map(view.project));
    const size = [right - left, bottom - top].map((mm) => mm + 2 * MARGIN_MM);
    setAttributes(element, { viewBox: [left - MARGIN_MM, top - MARGIN_MM, ...size].join(" ") });
    paint(bed, facesOf([BED], view));
    paint(solids, facesOf(boxesOf(machine, now), view));
    setAttributes(shadow, { points: spell(shadowOf(now).map(view.project)) });
    setAttributes(path, { points: spell(pathOf(machine).map(view.project)) });
    stands.forEach(({ label, x_mm }, at) => {
      const [x, y] = view.project([x_mm, Math.sign(view.eye[1]) * 150, 0]);
      setAttributes(labels[at], { x, y });
      setText(labels[at], label);
    });
  }

  function turn(right, down) {
    angles.yaw -= right * RADIANS_PER_PX;
    angles.pitch = Math.min(PITCH[1], Math.max(PITCH[0], angles.pitch + down * RADIANS_PER_PX));
    draw();
  }

  listenForTurns(element, turn);
  draw();
  return {
    element,
    show(snapshot) {
      now = snapshot;
      draw();
    },
  };
}

/** The polygons are reused in place, since there are sixty new pictures a second. */
function paint(group, faces) {
  while (group.children.length > faces.length) group.lastChild.remove();
  while (group.children.length < faces.length) group.append(svg("polygon"));
  faces.forEach(({ box, points, light }, at) => {
    const [hue, saturation, lightness] = MATERIALS[box.material];
    const fill = `hsl(${hue} ${saturation}% ${Math.round(lightness + 34 * (light - 0.62))}%)`;
    setAttributes(group.children[at], { points: spell(points), fill, class: box.material });
  });
}

function listenForTurns(element, turn) {
  let last = null;
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    last = event;
  };
  element.onpointermove = (event) => {
    if (last?.pointerId !== event.pointerId) return;
    turn(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  element.onpointerup = element.onpointercancel = () => (last = null);
  element.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    turn(...ARROWS[event.key]);
  };
}
