"""The recipes and settings of the tested configuration, as the record keeps them."""

import json
from typing import Any

from cellctl.model.equipment import Grid
from cellctl.model.settings.recipes import Recipe, Setting


def recipe_of(recipe: Recipe) -> dict[str, Any]:
    return {
        "name": recipe.name,
        "label": recipe.label,
        "values": json.loads(json.dumps(dict(recipe.entries), default=dict)),  # they are frozen
        "widths": {gripper: list(width) for gripper, width in recipe.widths.items()},
        "grids": {tray: grid_of(grid) for tray, grid in recipe.grids.items()},
        "offsets_mm": {nest: list(offset) for nest, offset in recipe.offsets_mm.items()},
        "programs": dict(recipe.programs),
    }


def grid_of(grid: Grid) -> dict[str, Any]:
    return {"rows": grid.rows, "columns": grid.columns, "pitch_mm": list(grid.pitch_mm)}


def setting_of(setting: Setting) -> dict[str, Any]:
    return {
        "name": setting.name,
        "label": setting.label,
        "type": str(setting.type),
        "default": setting.default,
        "min": setting.min,
        "max": setting.max,
        "choices": list(setting.choices),
        "unit": setting.unit or None,
        "role": setting.role,
    }
