"""Read-only SQL on a database, an app's state, or the tables of any other file."""

from contextlib import closing

from studio.evidence.document import Cell, Sheet, Spot
from studio.evidence.folder import Folder
from studio.evidence.formats.database import fetch, opened, with_strict_names
from studio.evidence.locators.found import Found
from studio.evidence.read import is_database
from studio.evidence.values.reading import Reading, Value


def run_query(folder: Folder, file: str, sql: str, reading: Reading | None = None) -> Sheet:
    """The result, with its column names as the first row. For an app, `file` is `folder.APP` and its name.

    Each sheet is a table of the same name, with a CSV named after its file; a file's first table is also `data`.
    """
    return _run(folder, file, sql, reading or Reading())[0]


def found_by_query(folder: Folder, file: str, sql: str, reading: Reading, *, by_row: bool = False) -> Found:
    """A result as evidence: its one column or (unless `by_row`) its one row, or else each row as a line of text."""
    result, place, read = _run(folder, file, sql, reading)
    rows = result.rows[1:]
    if result.width == 1 or (len(rows) == 1 and not by_row):
        cells = [cell for row in rows for cell in row]
    else:
        cells = [Cell(" | ".join(cell.text for cell in row)) for row in rows]
    return Found(place, tuple(Value(cell, place) for cell in cells), "one" if len(cells) == 1 else "list", read)


def _run(folder: Folder, file: str, sql: str, reading: Reading) -> tuple[Sheet, Spot, tuple[Spot, ...]]:
    """The result, the file that it is from, and the places there that were read."""
    name, sql = folder.resolve(file), with_strict_names(sql)
    if (path := folder.path(name)) and is_database(path):
        with opened(path, name, folder.log(name)) as connection:
            result, used = fetch(connection, sql, name)
        read = [Spot(name, table) for table, _ in used]
    else:
        from studio.evidence.query_tables import in_memory

        connection, spots = in_memory(folder.document(name), sql, reading)
        with closing(connection):
            result, used = fetch(connection, sql, name)
        read = [spots[column] for column in used if column in spots]
    return result, Spot(name), tuple(dict.fromkeys(read))
