async def main(cell):  # No sensor is ever read; it traverses with Z down
    for out, v in [
        ("lower", 1),
        ("grip", 1),
        ("slide", 1),
        ("grip", 0),
        ("lower", 0),
        ("slide", 0),
    ]:
        await cell.set(out, bool(v))
        await cell.dwell(100)
