// The running recipe, and a changeover to each of the others.

import { fill, html, setText, syncList } from "../../dom.js";
import { showNotice } from "../../notice.js";
import { askForChangeover, recipeLabel } from "../../production.js";
import { commandButton, setCommand } from "../../send.js";

export function createRecipes(layout) {
  const [running, list] = [html("p", "running"), html("ul")];
  const element = html("section", { class: "card stack", "aria-label": "Recipe", hidden: layout.recipes.length === 0 }, html("h2", "caption", "Recipe"), running, list);

  function show({ recipe, recipes }) {
    setText(running, recipe ? recipeLabel(layout, recipe) : "None is chosen");
    running.classList.toggle("none", !recipe);
    syncList(list, recipes.filter(({ args }) => args.recipe !== recipe), {
      key: ({ args }) => args.recipe,
      create: () => html("li", "", html("div", "", html("strong"), html("p", "hint")), commandButton({ label: "Change over" })),
      update(row, control) {
        fill(row, { strong: control.label, ".hint": control.refusal ?? "" });
        // One that is refused is not sent to learn why, lest it be carried out without its question.
        const { refusal, args } = control;
        const onPress = () => (refusal ? showNotice("Change over refused.", refusal) : askForChangeover(layout, args.recipe));
        setCommand(row.lastChild, { refusal, onPress });
      },
    });
  }

  return { element, show };
}
