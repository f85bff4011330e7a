// The robot, its tools, any tables, the recipe and the batch in words, which stay put while the
// drawing moves. A part whose place is no longer in the map is named here too, since the drawing has
// nowhere to put it. So are tasks that run side by side, for which the header has too little room.

import { fill, html, setText, syncList } from "../dom.js";
import { hasSetup, recipeLabel } from "../production.js";
import { capitalise, spellStep } from "../words.js";
import { describeContents, describeSeveral, inDoubt } from "./part.js";
import { describeTable } from "./table.js";

const JAWS = { open: "open", holding: "holding", empty: "shut", unknown: "jaws not proved" };

export function createReadout(layout) {
  const { has_robot, robot_leads, tools, indexers } = layout;
  const robot = entry("Robot");
  const [hands, tables] = [tools, indexers].map((each) => each.map(({ label }) => entry(capitalise(label))));
  const [recipe, batch] = [entry("Recipe"), entry("Batch")];
  const setup = [layout.recipes.length > 0 && recipe, hasSetup(layout) && batch];
  const former = html("dl", "ov-readout ov-former");
  const tasks = html("dl", "ov-readout ov-tasks");
  const element = html("div", null, html("dl", "ov-readout", has_robot || robot_leads ? robot : null, hands, tables, setup), former, tasks);

  function show(status, places) {
    setText(robot.lastChild, robot_leads ? "Leads; no pose" : whereabouts(status.robot));
    tools.forEach((tool, index) => showTool(hands[index], tool, tool.cups.map((cup) => places.get(cup))));
    indexers.forEach((table, index) => {
      const { look, text } = describeTable(table, status);
      setText(tables[index].lastChild, text);
      tables[index].classList.toggle("doubtful", look === "unsure");
    });
    setText(recipe.lastChild, status.recipe ? recipeLabel(layout, status.recipe) : "None chosen");
    recipe.classList.toggle("doubtful", !status.recipe);
    batch.hidden = !status.batch; // a recorded cycle has none
    if (status.batch) fill(batch, { dt: `Batch ${status.batch.number}`, dd: `${status.batch.good} good${status.batch.ended ? ", ended" : ""}` });
    syncList(former, status.places.filter((place) => place.kind === "former"), {
      key: (place) => place.name,
      create: ({ label }) => entry(`${label} · no longer in the map`, "doubtful"),
      update: (item, place) => setText(item.lastChild, describeContents(place)),
    });
    syncList(tasks, status.tasks ?? [], {
      create: () => entry(""),
      update: (item, task) => fill(item, { dt: spellStep(task.step), dd: task.waiting_for }),
    });
  }

  return { element, show };
}

function showTool(item, { label }, cups) {
  const jaws = ["unknown", "holding", cups[0]?.jaws].find((state) => cups.some((cup) => cup?.jaws === state));
  fill(item, {
    dt: [capitalise(label), JAWS[jaws]].filter(Boolean).join(" · "),
    dd: cups.length > 1 ? describeSeveral(cups) : describeContents(cups[0]),
  });
  item.classList.toggle("doubtful", cups.some(inDoubt));
}

const entry = (label, look = null) => html("div", look, html("dt", null, label), html("dd"));

function whereabouts(robot) {
  if (robot?.at) return `At ${robot.at}`;
  if (robot?.bound_for) return `${robot.moving ? "To" : "Short of"} ${robot.bound_for}`;
  return "Pose unknown";
}
