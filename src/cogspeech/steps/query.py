"""Reading a workspace: SQL, and its status."""

from cogspeech.core.workspace import Workspace
from cogspeech.steps.nights import read_nights
from cogspeech.store.database import Database, Table, script, users_query


def query(workspace: Workspace, sql: str) -> Table:
    with Database(workspace.database) as database, users_query():
        return database.table(sql)


def status(workspace: Workspace) -> Table:
    """What the store holds and what is waiting, as names and values."""
    with Database(workspace.database) as database:
        table = database.table(script("status"))
    last = next(reversed(read_nights(workspace)), None)
    table.rows.append(("last nightly run", f"{last['ended']} UTC, {last['outcome']}" if last else "never"))
    return table
