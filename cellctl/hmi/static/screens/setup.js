// What the cell makes: the recipe, the batch and the settings.

import { html } from "../dom.js";
import { createBatch } from "./setup/batch.js";
import { createRecipes } from "./setup/recipes.js";
import { createSettings } from "./setup/settings.js";

export function open(root, { layout }) {
  const [recipes, batch, settings] = [createRecipes(layout), createBatch(), createSettings()];
  root.append(recipes.element, html("div", "stack", batch.element, settings.element));
  return { show: (status) => [recipes, batch, settings].forEach((card) => card.show(status)) };
}
