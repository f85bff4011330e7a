// Each tray's pockets, large enough to touch, and what an operator may say about them.

import { html, setAttributes, setText, svg, syncList } from "../dom.js";
import { POCKET_STATES, describeTray, drawPocket, pocketsOf, spellPocket, trayStatus, traysOf } from "../pockets.js";
import { commandButton, setCommand, showChoices, toCommand } from "../send.js";
import { bringIntoView } from "../steady.js";
import { capitalise } from "../words.js";
import { askForCount, askForPocket, askForSwap } from "./trays/statements.js";

export function open(root, { layout }) {
  const cards = traysOf(layout).map(createCard);
  const key = POCKET_STATES.map((state) => html("li", "", framed(drawPocket(state)), capitalise(spellPocket(state))));
  root.append(html("div", "cards", cards.map((card) => card.element)), html("ul", { class: "key", "aria-label": "Key" }, key));
  let isOpening = true;

  function show(status) {
    for (const card of cards) card.show(status);
    // On a phone, the tray that the tab's badge counts may be far down.
    const wanting = isOpening && root.querySelector(".card:has([data-look])");
    if (wanting) [wanting, wanting.firstChild].forEach(bringIntoView); // its top, if it does not fit
    isOpening = false;
  }

  return { show };
}

const framed = (mark) => svg("svg", { viewBox: "-10 -10 20 20", "aria-hidden": "true" }, mark.element);

function createCard(tray) {
  const [state, drawer, hint] = [html("span", "tag"), html("span", "quiet"), html("p", "hint")];
  const [problem, answers] = [html("p"), html("div", "choices")];
  const question = html("div", "question", problem, answers);
  const [swapped, partly] = ["Swapped", "Partly filled"].map((label) => commandButton({ label }));
  const grid = createGrid(tray);
  const header = html("header", "toolbar", html("h2", "", capitalise(tray.label)), drawer, state);
  const element = html("section", { class: "card stack", "aria-label": tray.label }, header, question, grid.element, hint, html("div", "choices loads", swapped, partly));

  function show(status) {
    const [unit, place] = [trayStatus(status, tray), status.places.find(({ name }) => name === tray.name)];
    const { text, note, look } = describeTray(tray, unit);
    const refusal = refusalOf(tray, unit, status);
    setText(state, text);
    setText(drawer, note);
    setAttributes(state, { "data-look": look });
    setText(hint, refusal ? `${refusal}.` : "Touch a pocket to correct it.");
    question.hidden = !place?.problem;
    setText(problem, place?.problem ?? "");
    showChoices(answers, (place?.answers ?? []).map((answer) => ({ ...toCommand(answer), steady: true })), "answer");
    setCommand(swapped, { refusal, onPress: () => askForSwap(tray, unit) });
    setCommand(partly, { refusal, onPress: () => askForCount(tray, unit) });
    grid.show(unit, status);
  }

  return { element, show };
}

function refusalOf({ label, swap }, unit, { recipe, recipes }) {
  if (recipes.length > 0 && !recipe) return "Choose a recipe first";
  return swap && !unit.present ? `Push the ${label} in first` : unit.refusal;
}

function createGrid(tray) {
  const grid = html("div", "pockets");
  const marks = new WeakMap();

  function create({ number }) {
    const [mark, button] = [drawPocket(), commandButton({ label: String(number) })];
    const pocket = html("div", "pocket", button, framed(mark));
    marks.set(pocket, mark);
    return pocket;
  }

  function show(unit, status) {
    grid.style.setProperty("--columns", unit.columns);
    syncList(grid, pocketsOf(unit, status).map((state, at) => ({ state, number: at + 1 })), {
      create,
      update(pocket, { state, number }) {
        marks.get(pocket).show(state);
        setAttributes(pocket.firstChild, { "aria-label": `Pocket ${number}, ${spellPocket(state)}` });
        setCommand(pocket.firstChild, { onPress: () => askForPocket(tray, number, unit.pockets[number - 1]) });
      },
    });
  }

  return { element: grid, show };
}
