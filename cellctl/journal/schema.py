"""Which revision of the tables a database has, and bringing it up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

# Stated here because importing Alembic to ask would slow the start of every command.
# Revisions are four digits and count up, so that a newer one can be told from an older one.
HEAD = "0004"


def revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def migrations_folder() -> Path:
    in_wheel = Path(__file__).with_name("migrations")
    return in_wheel if (in_wheel / "env.py").is_file() else Path(__file__).parents[2] / "migrations"


def upgrade(connection: Connection) -> None:
    """Apply the missing migrations inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    command.upgrade(config, HEAD)
