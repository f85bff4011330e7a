// The recipe and the batch, for the overview and the Setup screen alike.

import { ask } from "./dialog.js";

export const hasSetup = ({ recipes, settings }) => recipes.length > 0 || settings.length > 0;

export const recipeLabel = ({ recipes }, name) => recipes.find((recipe) => recipe.name === name)?.label ?? name;

/** No sensor can tell which jaws or fixtures are on, so the cell takes the operator's word. */
export function askForChangeover(layout, recipe) {
  const label = recipeLabel(layout, recipe);
  ask({
    title: `Change over to ${label}?`,
    text: `Change the jaws, fixtures and trays to those for ${label} first: the cell cannot see whether you have. This begins a new batch, and moves nothing.`,
    command: { label: "They are changed", path: "/api/commands/changeover", steady: true, body: { recipe } },
  });
}
