// The way back from a stop or a hold. The server works out the next step, and this only shows it.
// Moves and statements about parts never share a look.

import { fill, html, linkButton, setAttributes, setText, syncList } from "../../dom.js";
import { isAboutAUnit } from "../../overview/part.js";
import { askForChangeover } from "../../production.js";
import { showChoices, toCommand } from "../../send.js";
import { isAtRest } from "../../states.js";
import { bringIntoView } from "../../steady.js";
import { capitalise } from "../../words.js";

const LEADS = { press: "Next: press", by_hand: "Put this right next.", wait: "One moment:" };

export function createRecovery(layout) {
  const caption = html("h2", "caption");
  const title = html("h3", "next");
  const questions = html("div", "stack");
  const [marked, others, recipes] = [html("div", "choices"), html("div", "choices"), html("div", "choices")];
  const advice = hint("");
  const optional = html("div", "optional stack", hint("Optional. These move the robot or its jaws."), others);
  const step = html("div", "step stack", title, marked, recipes, advice);
  const element = html("section", "recovery card stack", caption, step, questions, optional);
  let next = null;
  let revealed = null;

  function show(status) {
    const { next_step: nextStep, recoveries } = status;
    const kind = nextStep?.kind;
    const [first] = nextStep?.choices ?? [];
    const unsettled = status.places.filter((place) => place.answers.length > 0 || (place.problem && isAtRest(status)));
    // Reset, Start and Resume need no card, and a fault has its own.
    const plain = kind === "press" && first.command !== "stop";
    const explained = status.faults.length > 0 || unsettled.length > 0 || recoveries.length > 0;
    element.hidden = !(recoveries.length > 0 || unsettled.length > 0 || (nextStep && !plain && (kind !== "wait" || explained)));
    const changeovers = (nextStep?.choices ?? []).filter(({ command }) => command === "changeover");
    // A tray or a table may ask while the cell runs, and then there is nothing to recover from.
    setText(caption, changeovers.length > 0 ? "Setup" : nextStep || recoveries.length > 0 ? "Recovery" : "Look, and say what is true");
    showChoices(recipes, changeovers.map((offer) => ({ ...toChoice(offer), onPress: () => askForChangeover(layout, offer.args.recipe) })), "answer");
    step.hidden = !nextStep;
    setText(title, nextStep ? `${LEADS[kind] ?? "Next:"} ${apart(nextStep.label)[0]}` : "");
    setText(advice, adviceFor(nextStep, layout.robot_leads));
    advice.hidden = advice.textContent === "";
    const role = status.unit_mode === "manual" ? "engineer" : "operator";
    const toMove = (offer) => ({ ...toChoice(offer), role, refusal: refusalOfMoves(nextStep) });
    const isMarked = (offer) => kind === "recover" && offer.label === first.label;
    showChoices(marked, recoveries.filter(isMarked).map(toMove), "moves");
    showChoices(others, recoveries.filter((offer) => !isMarked(offer)).map(toMove), "moves");
    optional.hidden = recoveries.every(isMarked);
    // With nothing to answer, as after a stop in mid-handover, it is the move that settles things.
    setAttributes(questions, { "data-brief": kind === "recover" });
    syncList(questions, unsettled, { key: (place) => place.name, create: createQuestion, update: (question, place) => showQuestion(question, place, layout) });
    // Such a question is never the next step of a cycle that is under way, but must be seen then too.
    const asked = first?.command !== "acknowledge" && unsettled.find((place) => place.answers.some(isAboutAUnit));
    const isTurn = !element.hidden && ["recover", "answer", "jog"].includes(kind);
    next = isTurn ? nextStep.label : asked ? asked.name : null;
  }

  /** Bring each step into view once, as its turn comes: a fault's card can fill the screen. */
  function reveal() {
    if (next && next !== revealed) bringIntoView(element);
    revealed = next;
  }

  return { element, show, reveal };
}

/** Nothing moves until faults are acknowledged, an abort is cleared and the cell is put right. */
function refusalOfMoves(nextStep) {
  const comesFirst = nextStep?.kind === "by_hand" || ["acknowledge", "clear"].includes(nextStep?.choices[0]?.command);
  return comesFirst ? nextStep.label : null;
}

function adviceFor(nextStep, robotLeads) {
  const command = nextStep?.choices[0]?.command;
  if (nextStep?.kind === "recover") return "This moves the robot or its jaws. Get everyone out first.";
  if (command === "changeover") return "Say which part the jaws, fixtures and trays are set up for.";
  if (nextStep?.kind === "answer") return "An answer changes the ledger and moves nothing.";
  if (command === "stop") return "That ends the cycle. This card then shows the way on.";
  if (nextStep?.otherwise?.command === "stop") return "If it cannot be put right, press Stop for a guided recovery.";
  if (robotLeads && ["reset", "start"].includes(command)) {
    return "Check the robot on its pendant. Its program goes on from where it paused, unless you abort it there.";
  }
  return "";
}

const hint = (text) => html("p", "hint", text);
const toChoice = (offer) => ({ ...toCommand(offer), steady: true });

function createQuestion() {
  const heading = html("p", null, html("strong", "label"), " ", html("span", "problem"));
  return html("div", "question", heading, html("ul", "evidence"), html("div", "choices"), linkButton("#/trays", "See or correct its pockets"));
}

function showQuestion(question, place, { indexers }) {
  const [problem, evidence] = apart(place.problem ?? (place.part ? "No sensor sees its part, so say if you take that out." : "Which part is this?"));
  // A table's question is put at its first nest.
  const table = indexers.find(({ name }) => place.answers.some(({ command, args }) => command === "table_turned" && args.place === name));
  const label = place.kind === "former" ? "Not in the map" : capitalise((table ?? place).label);
  question.querySelector("a").hidden = !place.answers.some(({ command }) => command === "load_tray");
  fill(question, { ".label": `${label}:`, ".problem": problem });
  syncList(question.querySelector(".evidence"), evidence, {
    create: () => html("li"),
    update: setText,
  });
  showChoices(question.querySelector(".choices"), place.answers.map(toChoice), "answer");
}

/** Split "Part missing (PX1: expected ON, was OFF; PX2: ...)" into its sentence and its findings. */
function apart(problem) {
  const [, sentence, findings] = problem.match(/^(.+?) \((.+: expected .+)\)$/) ?? [];
  return findings ? [sentence, findings.split("; ")] : [problem, []];
}
