def model(world):  # the shape of the hook in docs/simulation.md
    def on_start(pressed):
        if pressed:
            world.set("in_cycle", True)
            world.after(3000, lambda: world.set("in_cycle", False))

    world.on("cycle_start", on_start)
