"""A cell unlike the examples: no robot, no nest, and a hook that knows what breaks a press."""

from textwrap import dedent

MAP = """\
version: 1
cell: press
program: press.py:main
ensure_ms: 1000
devices:
  io: {driver: opcua, url: "opc.tcp://127.0.0.1:4840"}
inputs:
  slide_in:  {device: io, address: "ns=2;s=In", label: PX1 slide in}
  slide_out: {device: io, address: "ns=2;s=Out"}
  spare:     {device: io, address: "ns=2;s=Spare"}
outputs:
  slide: {device: io, address: "ns=2;s=Slide", on_stop: keep}
  ram:   {device: io, address: "ns=2;s=Ram", on_stop: off}
trial:
  accept:
    - {id: "unjudged:slide", reason: The hook knows what breaks the press}
    - {id: "unjudged:ram", reason: The hook knows what breaks the press}
MORE
sim:
  follow:
    slide_in:  {output: slide, after_ms: 300}
    slide_out: {output: slide, after_ms: 300, invert: true}
  hook: press.py:model
"""
CAREFUL = 'await cell.ensure(on("slide_in") & off("slide_out"))'
TRUSTING = 'await cell.ensure(on("slide_in"))'
CODE = """
    from cellctl.checks import off, on

    async def main(cell):
        await cell.set("slide", False)
        await cell.dwell(400)
        await cell.set("slide", True)
        {proof}
        await cell.pulse("ram", 100)

    def model(world):
        def on_ram(down):
            if down and not world.get("slide_in"):
                world.report("the ram came down on the moving slide")

        world.on("ram", on_ram)
"""


def write_press(folder, proof=CAREFUL, trial=""):
    """`trial` carries on from the list of what the map accepts."""
    (folder / "press.py").write_text(dedent(CODE).format(proof=proof))
    (folder / "io_map.yaml").write_text(MAP.replace("MORE\n", trial))
    return folder / "io_map.yaml"
