"""Works out the one next step back to production: the least destructive that leads there."""

from cellctl.engine.commands.conditions import Conditions
from cellctl.engine.control.packml import PackML, State
from cellctl.engine.equipment.unit import Obstacle
from cellctl.model.commands import (
    COMMANDS,
    Acknowledge,
    CarryOn,
    Changeover,
    Clear,
    Recovery,
    Reject,
    Reset,
    Start,
    Stop,
    Unhold,
)
from cellctl.model.status import Answer, NextStep, StepKind

_STOP = Answer("Stop", Stop.name, {})
_BEYOND_A_HAND = ("scene_disturbed", "write_unconfirmed")  # so only Stop leads on


def next_step(conditions: Conditions, answers: list[Answer], now_us: int) -> NextStep | None:
    """Return None while the cell runs, and in Manual mode once it is the engineer's turn."""
    plane = conditions.plane
    for alarm in plane.alarms.hindering:
        if not alarm.acknowledged:
            label = f"Acknowledge fault {alarm.fault.id}"
            return _press(Answer(label, Acknowledge.name, {"fault": alarm.fault.id}))
    if plane.packml.running:
        return None
    if plane.packml.allows("clear"):
        return _press(Answer("Clear", Clear.name, {}))
    if plane.map.lacks_a_recipe:
        choices = [
            Answer(f"The cell is set up for {each.label}", Changeover.name, {"recipe": name})
            for name, each in plane.map.recipes.items()
        ]
        return NextStep(StepKind.ANSWER, "Choose the recipe", choices)
    if obstacles := conditions.to_move:
        can_reset = not plane.mode.manual and any(map(conditions.is_reset_by_a_press, plane.alarms))
        if can_reset and all(each.passing for each in obstacles):
            return _onward(plane.packml)
        return _by_hand(obstacles, _STOP if plane.packml.started else None)
    if plane.packml.state is State.HELD:
        return _out_of_the_hold(conditions)
    for jaws in conditions.equipment.jaws.values():
        if jaws.may_be_moving(now_us):
            return NextStep(StepKind.WAIT, f"The {jaws.label} may still be moving", [])
    return _towards_start(conditions, answers)


def _press(choice: Answer) -> NextStep:
    kind = StepKind.RECOVER if issubclass(COMMANDS[choice.command], Recovery) else StepKind.PRESS
    return NextStep(kind, choice.label, [choice])


def _by_hand(obstacles: list[Obstacle], otherwise: Answer | None = None) -> NextStep:
    if firm := next((each for each in obstacles if not each.passing), None):
        return NextStep(StepKind.BY_HAND, firm.reason, [], otherwise)
    return NextStep(StepKind.WAIT, obstacles[0].reason, [], otherwise)


def _onward(packml: PackML) -> NextStep:
    if packml.state is State.HELD:
        return _press(Answer("Resume", Unhold.name, {"hold": packml.hold_id}))
    name = Reset.name if packml.allows("reset") else Start.name
    return _press(Answer(name.title(), name, {}))


def _out_of_the_hold(conditions: Conditions) -> NextStep | None:
    plane = conditions.plane
    if not (obstacles := conditions.to_resume):
        return None if plane.mode.manual else _onward(plane.packml)
    if all(each.passing for each in obstacles):
        return _by_hand(obstacles, _STOP)
    if conditions.offers:
        return _press(conditions.offers[0])
    hands_out = any(alarm.active and alarm.hands_out for alarm in plane.alarms)
    if hands_out or any(each.code in _BEYOND_A_HAND for each in obstacles):
        return _press(_STOP)
    return _by_hand(obstacles, _STOP)


def _towards_start(conditions: Conditions, answers: list[Answer]) -> NextStep | None:
    plane, offers = conditions.plane, conditions.offers
    if plane.mode.manual and not any(part.uncertain for part in conditions.ledger.parts):
        return None  # an engineer may well leave jaws shut, or the robot in a nest
    # Only a reject loses a part that is not lost already, so it comes last of all.
    if harmless := [each for each in offers if each.command != Reject.name]:
        return _press(min(harmless, key=lambda each: each.command == CarryOn.name))
    if not (obstacles := conditions.to_start):
        return _onward(plane.packml)
    if passing := [each for each in obstacles if each.passing]:  # it may yet spare a part
        return NextStep(StepKind.WAIT, passing[0].reason, [])
    reject = next(iter(offers), None)
    if answers:
        return NextStep(StepKind.ANSWER, "Look, and say what is true", answers, reject)
    if reject:
        return _press(reject)
    if not conditions.equipment.robot.is_clear:
        return NextStep(StepKind.JOG, "Jog the robot to a taught pose clear of the nests", [])
    return _by_hand(obstacles)
