"""The audit trail in whole sentences: what somebody asked for, and what came of it."""

import json
import re
from collections.abc import Iterable
from string import Formatter
from typing import Any

from cellctl.journal import AuditRecord, CycleRecord
from cellctl.journal.audit_trail import RESTART, RUN_AS_CYCLES
from cellctl.model.equipment import Indexer, Machine
from cellctl.model.signals import show

# Each sentence follows its user's name. A piece in brackets is left out if it lacks a value.
_OF_USERS = {
    "reset": "pressed Reset.",
    "start": "pressed Start.",
    "hold": "pressed Hold.",
    "unhold": "pressed Resume.",
    "complete": "pressed Stop after cycle.",
    "stop": "pressed Stop.",
    "abort": "pressed Abort.",
    "clear": "pressed Clear.",
    "step": "pressed Step.",
    "run_cycle": "asked to run one cycle to its end.",
    "mode": "asked to change[ to {mode}] mode.",
    "dry": "asked to switch dry cycles[ {on}].",
    "move": "asked to move the robot[ to {pose}][ with {gripper}].",
    "grip": "asked to close the jaws[ of {place}].",
    "release": "asked to open the jaws[ of {place}].",
    "set_output": "asked to set an output[, {output},][ to {value}].",
    "force": "asked to force an input[, {signal},][ to {value}][ for {minutes} min].",
    "unforce": "asked to remove forcing[ from {signal}].",
    "part_here": "said that there is a part[ at {place}][, number {part}][, which is {condition}].",
    "part_removed": "said that a part[, number {part},] was taken out[ of {place}].",
    "load_tray": "said that the tray[ {place}] was swapped[, with a part count of {parts}].",
    "tray_unchanged": "said that the tray[ {place}] still holds what is shown.",
    "set_pocket": "asked to correct a pocket[, number {pocket}][ of {place},][ to {state}].",
    "table_turned": "answered whether the table[ {place}] had turned[: {turned}].",
    "changeover": "asked to change over[ to recipe {recipe}].",
    "set_setting": "asked to change a setting[, {setting},][ to {json}].",
    "new_batch": "asked to begin a new batch.",
    "carry_on": "asked the robot to carry on.",
    "reject": "asked to send a part[ from {place}] to reject.",
    "open_jaws": "asked to open the jaws[ of {place}] to recover.",
    "clear_jaws": "asked to open the empty jaws[ of {place}][ and write off part {part}].",
    "set_condition": "asked to correct part[ {part}][ to {condition}].",
    "set_memory": "asked to set memory[ “{key}”][ to {json}].",
    "forget_memory": "asked to delete memory[ “{key}”].",
    "acknowledge": "asked to acknowledge fault[ {fault}].",
    "comment": "asked to comment on fault[ {fault}][: “{comment}”].",
    "shelve": "asked to shelve fault[ {fault}][ for {minutes} min].",
    "unshelve": "asked to unshelve fault[ {fault}].",
    "inject": "asked to simulate a failure[, {kind}][, at {target}].",
    "sim": (
        "asked to change the simulated cell[ by putting a part into {put}][ by emptying {take}]"
        "[ by stopping the feeder of {starve}][ by restarting the feeder of {feed}]"
        "[ by stopping the conveyor of {block}][ by restarting the conveyor of {unblock}]"
        "[ by swapping the tray {swap}][ by straightening {square}]"
        "[ by jogging the robot home{jog}]"
        "[ by repairing a failure, {repair}][ by cancelling a failure, {cancel}]"
        "[ with the action “{id}”]."
    ),
    "login": "asked to log in.",
    "logout": "logged out[ because {cause}].",
    "shutdown": "asked the cell to shut down.",
    "event:fault_acknowledged": "acknowledged fault {fault}[: “{comment}”].",
    "event:fault_commented": "commented on fault {fault}[: “{comment}”].",
    "event:fault_shelved": "shelved fault {fault} for {minutes} min[: “{comment}”].",
    "event:fault_unshelved": "unshelved fault {fault}.",
    "event:forced": "forced {signal} to {value} for {minutes} min.",
    "event:unforced": "removed the force on {signal}.",
}
_STRANGER = "Somebody who was not logged in"
_OF_NOBODY = {
    action: f"{_STRANGER} {words}"
    for action, words in _OF_USERS.items()
    if not action.startswith("event:")
} | {
    "event:fault_unshelved": "The shelving of fault {fault} expired.",
    "event:unforced": "The force on {signal} expired.",
    "event:mode": "The cell is now in {mode} mode[, with dry cycles {dry}].",
    RESTART: (
        "The service restarted[ without having shut down{unclean}]."
        "[ That interrupted cycle {cycle}.][ It ended Manual mode{manual}.]"
        "[ It ended dry cycles{was_dry}.][ It ended the forcing of {forces}.]"
    ),
}
_ORIGIN = "[ The request came from {address}.][ Before it, {skipped} like it went unrecorded.]"
_PIECES = re.compile(r"\[([^]]*)]|([^[]+)")
_LONGEST_VALUE = 200
_AT_A_PLACE = ("put", "take", "starve", "feed", "block", "unblock", "square", "swap")

_ONLY_BEGUN = ("start", "unhold", "step", "complete")
_FINISHED = ("manual", "dry", "recovered")
_CUT_SHORT = {
    None: "It has not finished yet.",
    "stopped": "It was stopped before it finished.",
    "aborted": "It was aborted before it finished.",
    "interrupted": "The service ended before it finished.",
}


def sentence(entry: AuditRecord, machines: Iterable[Machine | Indexer] = ()) -> str:
    """With the machines and tables of its time, setting their outputs is told by what it does."""
    values = _values(entry)
    if deed := _to_a_machine(entry, machines):
        said = f"{_subject(entry)} asked to {deed}."
    elif entry.user and entry.action in _OF_USERS:
        said = f"{_subject(entry)} {_fill(_OF_USERS[entry.action], values)}"
    elif entry.action in _OF_NOBODY:
        said = _fill(_OF_NOBODY[entry.action], values)
    else:  # such as a route that was turned away
        said = f"{entry.user or _STRANGER} asked for “{entry.action}”."
    return said + _fill(_ORIGIN, values)


def answer(entry: AuditRecord, cycle: CycleRecord | None) -> str:
    """Say what came of a command, given the cycle that ran it. An event has no answer."""
    if entry.refusal is not None:
        return entry.refusal if entry.refusal.endswith((".", "?")) else f"{entry.refusal}."
    if entry.action.startswith("event:"):
        return ""
    if entry.action in _ONLY_BEGUN:
        return "It was accepted."
    if entry.action not in RUN_AS_CYCLES or (cycle and cycle.outcome in _FINISHED):
        return "It was carried out."
    if cycle is None:
        return "It was accepted, but did not begin."
    return _CUT_SHORT.get(cycle.outcome, "It did not finish.")


def actions_saying(word: str) -> tuple[list[str], list[str]]:
    """Return the actions whose sentences have a word: those of users, and those of nobody."""

    def among(sentences: dict[str, str]) -> list[str]:
        return [
            action
            for action, words in sentences.items()
            if word.lower() in re.sub(r"{\w+}|[][]", "", words).lower()
        ]

    return among(_OF_USERS), among(_OF_NOBODY)


def _to_a_machine(entry: AuditRecord, machines: Iterable[Machine | Indexer]) -> str | None:
    output, is_on = entry.args.get("output"), entry.args.get("value")
    for machine in machines:
        if isinstance(machine, Indexer):
            if output == machine.index and is_on:
                return f"turn the {machine.label}"
        elif machine.door and output == machine.door.open:
            return f"{'open' if is_on else 'shut'} the door of the {machine.label}"
        elif output == machine.start and is_on:
            return f"start the {machine.label}"
    return None


def _subject(entry: AuditRecord) -> str:
    if entry.action == "shutdown":
        return "The service"
    return f"Somebody at {entry.user}" if entry.user.startswith("button ") else entry.user


def _fill(template: str, values: dict[str, str]) -> str:
    pieces = (optional or fixed for optional, fixed in _PIECES.findall(template))
    return "".join(
        piece.format_map(values)
        for piece in pieces
        if all(name in values for _, name, _, _ in Formatter().parse(piece) if name)
    )


def _values(entry: AuditRecord) -> dict[str, str]:
    args = entry.args
    if entry.action == RESTART:
        return _ended(args)
    values = {name: _spell(name, value) for name, value in args.items() if value not in ("", None)}
    if entry.action == "sim" and "id" in values:
        values |= _by_hand(values.pop("id"))
    if entry.action == "unforce" and "address" not in args:  # a 403 keeps no arguments
        values.setdefault("signal", "every input")
    if not args.get("dry"):
        values.pop("dry", None)
    if isinstance(args.get("value"), str) and args.keys() & {"output", "signal"}:
        values["value"] = show(args["value"])
    if "value" in args:
        text = json.dumps(args["value"], separators=(",", ":"), ensure_ascii=False)
        values["json"] = text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
    return values


def _by_hand(action_id: str) -> dict[str, str]:
    """Take a simulator's action apart, such as "put-infeed" or "repair-stuck_off-grip_closed"."""
    verb, _, rest = action_id.partition("-")
    if rest and verb in ("repair", "cancel"):
        kind, _, target = rest.partition("-")
        return {verb: _spell("kind", kind) + (f", at {target}" if target else "")}
    if action_id == "jog" or (rest and verb in _AT_A_PLACE):
        return {verb: rest}
    return {"id": action_id}


def _ended(args: dict[str, Any]) -> dict[str, str]:
    """An empty value lets its piece into the sentence, and adds nothing to it."""
    flags = {"unclean": not args["shut_down"], "manual": args["manual"], "was_dry": args["dry"]}
    named = {"cycle": str(args.get("cycle", "")), "forces": ", ".join(args["forces"])}
    return {name: "" for name, is_so in flags.items() if is_so} | {
        name: text for name, text in named.items() if text
    }


def _spell(name: str, value: object) -> str:
    if name == "mode":
        return str(value).title()
    if name in ("condition", "kind"):
        return str(value).replace("_", " ")
    if name == "turned":
        return "yes" if value else "no"
    if name in ("on", "dry"):
        return "on" if value else "off"
    return show(value) if isinstance(value, bool | float) else str(value)
