// What moves: a carriage on the rail, and under it each tool with its jaws or cups, and their parts.

import { setAttributes, setText, svg } from "../dom.js";
import { drawCups } from "./cups.js";
import { drawPart, spellSerial } from "./part.js";
import { LEVEL, WRIST, spotOf } from "./plan.js";

const GAP = 4; // between two tools
// Nothing says how far along a move the robot is, so it glides most of the way and waits there.
const GLIDE = 0.8;

export function drawRobot(layout, plan, animate) {
  const hands = layout.tools.map((tool) => (tool.cups.length > 1 ? drawCups(tool, plan) : drawJaws(tool.cups[0])));
  const xs = [];
  hands.forEach(({ width }, at) => xs.push(at === 0 ? 0 : xs[at - 1] + (hands[at - 1].width + width) / 2 + GAP));
  const tools = hands.map((hand, at) => drawTool(hand, xs[at]));
  const span = xs[xs.length - 1] ?? 0;
  const edge = Math.max(64, ...hands.map(({ width }) => width)) / 2 + GAP;
  const carriage = svg(
    "g",
    "ov-carriage",
    tools.map((tool) => tool.element),
    svg("rect", { class: "ov-slide", x: -30, y: LEVEL.rail - 11, width: span + 60, height: 22, rx: 5 }),
    svg("text", { class: "ov-robot-name", x: span / 2, y: LEVEL.rail + 0.5 }, "ROBOT"),
  );
  const robot = svg("g", "ov-robot", carriage);
  const rails = Array.from({ length: plan.rows }, (_, row) =>
    svg("rect", { class: "ov-rail", x: 4, y: row * LEVEL.row + LEVEL.rail - 4, width: plan.width - 8, height: 8, rx: 4 }),
  );
  let spot = spotOf(plan, null, null);

  function show(status, places) {
    const found = locate(plan, status.robot, animate ? GLIDE : 0.5);
    robot.classList.toggle("jumping", found !== null && found.row !== spot.row);
    robot.classList.toggle("moving", Boolean(status.robot?.moving));
    // A robot that leads never says where it is, which is no reason for concern.
    robot.classList.toggle("lost", found === null && !layout.robot_leads);
    spot = found ?? spot;
    const working = Math.max(0, layout.tools.findIndex(({ name, cups }) => [name, ...cups].includes(status.robot?.gripper)));
    // Over a nest the working gripper is in line with it. Elsewhere the whole stays in view.
    const aligned = spot.x - (xs[working] ?? 0);
    const x = spot.level > LEVEL.travel ? aligned : Math.min(Math.max(aligned, edge), plan.width - span - edge);
    setAttributes(robot, { transform: `translate(0 ${spot.row * LEVEL.row})` });
    carriage.style.transform = `translateX(${x}px)`;
    tools.forEach((tool, index) => tool.show(places, index === working ? spot.level : LEVEL.travel));
  }

  return { element: svg("g", null, layout.robot_leads ? null : rails, robot), show };
}

function locate(plan, robot, progress) {
  if (robot?.at) return spotOf(plan, robot.at, robot.nest);
  if (!robot?.bound_for) return null;
  const to = spotOf(plan, robot.bound_for, robot.nest);
  const from = spotOf(plan, robot.came_from, robot.nest);
  if (from.row !== to.row) return { ...to, level: LEVEL.travel };
  const along = (key) => from[key] + (to[key] - from[key]) * progress;
  return { row: to.row, x: along("x"), level: along("level") };
}

function drawTool(hand, x) {
  const rod = svg("rect", { class: "ov-rod", x: -5, width: 10, height: 1 });

  function show(places, level) {
    hand.show(places);
    setAttributes(hand.element, { "data-lowered": level > LEVEL.travel });
    hand.element.style.transform = `translateY(${level}px)`;
    rod.style.transform = `translateY(${LEVEL.rail}px) scaleY(${level - WRIST - LEVEL.rail + 1})`;
  }

  return { element: svg("g", { transform: `translate(${x} 0)` }, rod, hand.element), show };
}

function drawJaws(name) {
  const [part, serial] = [drawPart(), svg("text", { class: "ov-serial", y: 26 })];
  const finger = (side) =>
    svg("g", { transform: `scale(${side} 1)` }, svg("path", { class: "ov-jaw", d: "M20.5 -22h6v20l-3 5h-3z" }));
  const element = svg(
    "g",
    { class: "ov-hand", "data-place": name },
    [-1, 1].map(finger),
    svg("rect", { class: "ov-slide", x: -32, y: -WRIST, width: 64, height: 9, rx: 2.5 }),
    part.element,
    serial,
  );

  function show(places) {
    part.show(places.get(name));
    setText(serial, spellSerial(places.get(name)?.part, 10));
    setAttributes(element, { "data-jaws": places.get(name)?.jaws ?? "unknown" });
  }

  return { element, width: 64, show };
}
