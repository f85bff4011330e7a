"""`sim --play`."""

import asyncio
from argparse import Namespace
from dataclasses import replace

from cellctl.cli.console import LOOK_S, on_each_line, say
from cellctl.cli.printing import command_line
from cellctl.drivers import now_us
from cellctl.journal import Recording
from cellctl.model.cellmap import CellMap
from cellctl.proving.replay.playing.addresses import require_loopback
from cellctl.proving.replay.playing.journal import write_starting_journal
from cellctl.proving.replay.playing.players import FreePlayer, PacedPlayer
from cellctl.proving.replay.playing.script import script_of
from cellctl.service.host.signals import stop_request
from cellctl.sim.servers import serve

_PATIENCE_LOOKS = 3  # a wait that is over sooner is not worth a line


async def play(args: Namespace, cellmap: CellMap, recording: Recording) -> None:
    if not args.free_run:
        require_loopback(cellmap)
    script = script_of(recording, cellmap, paced=not args.free_run)
    kind = FreePlayer if args.free_run else PacedPlayer
    # Where the map gives no type, the servers learn from `sim:` which signals are numbers.
    hinted = replace(cellmap, sim=replace(cellmap.sim, inputs=script.image))
    player = kind(cellmap, script, args.speed or 1, now_us)
    with stop_request() as stop:
        async with serve(hinted, player, free_ports=False) as served:
            steps = _prepare_a_run(args, recording, cellmap)
            for device in served.devices.values():
                say(f"{device.name} is served at {device.endpoint}")
            for text in [*(f"Note: {note}" for note in script.notes), *steps]:
                say(text)
            if args.free_run:
                player.nudge()  # the servers took time to start
            on_each_line(lambda _: player.nudge())
            await _narrate(player, stop)


def _prepare_a_run(args: Namespace, recording: Recording, cellmap: CellMap) -> list[str]:
    """Write the new journal, if one is wanted, and return what the user is to do next."""
    if args.free_run:
        return ["Enter plays the recording again."]
    if (db := args.new_journal) is None:
        needed = recording.start.parts or recording.start.memory or recording.start.kept
        hint = "Note: A supervisor needs the cycle's ledger and memory, which --new-journal writes."
        return [hint] if needed else []
    write_starting_journal(db, recording, cellmap)
    return [
        f"Wrote the cycle's starting ledger and memory to {db}. In another terminal:",
        "  " + command_line("user", "add", "NAME", "--role", "operator", "--db", db),
        "  " + command_line("run", args.map, "--db", db),
    ]


async def _narrate(player: FreePlayer, stop: asyncio.Future[None]) -> None:
    waiting_for, looks = "", 0
    while not stop.done():
        for text in player.take_news():
            say(text)
        looks = looks + 1 if player.waiting_for == waiting_for else 0
        if (waiting_for := player.waiting_for) and looks == _PATIENCE_LOOKS:
            say(waiting_for)
        await asyncio.wait([stop], timeout=LOOK_S)
