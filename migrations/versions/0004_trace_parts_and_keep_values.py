"""Keep the engine's own values, each part's serial number and facts, and the recipe of a lull.

No row is rewritten: earlier parts had none of these.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "kept",
        sa.Column("cell", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("cell", "key", name=op.f("pk_kept")),
    )
    op.create_table(
        "serials",
        sa.Column("cell", sa.Text(), nullable=False),
        sa.Column("serial", sa.Text(), nullable=False),
        sa.Column("part", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("cell", "serial", "part", name=op.f("pk_serials")),
    )
    for table, name, kind, default in (
        ("custody", "change", sa.Text(), ""),
        ("custody", "recipe", sa.Text(), ""),
        ("custody", "batch", sa.BigInteger(), "0"),
        ("custody", "data_names", sa.Text(), "[]"),
        ("custody", "facts", sa.Text(), "{}"),
        ("lulls", "recipe", sa.Text(), ""),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
