"""The ledger's tables. A released migration is never edited: add one to the list."""

import sqlite3

from retest.store.reordering import restore_order

APPLICATION_ID = 0x52545354  # "RTST"

_VERSION_1 = (
    """CREATE TABLE evidence (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        time INTEGER NOT NULL,  -- microseconds since 1970, UTC
        directive TEXT NOT NULL,
        series TEXT NOT NULL,  -- records that supersede one another share it
        outcome TEXT NOT NULL,
        record TEXT NOT NULL  -- the whole of it, as JSON
    )""",
    "CREATE INDEX history ON evidence (directive, time)",
    "CREATE INDEX timeline ON evidence (time)",
    "CREATE INDEX lapses ON evidence (directive, series, time, id) WHERE outcome = 'lapsed'",
    # An index, not a status: it lets `status` read a few rows a rule from any size of ledger.
    """CREATE TABLE latest (
        directive TEXT, series TEXT, outcome TEXT, time INTEGER, id TEXT, number INTEGER,
        PRIMARY KEY (directive, series, outcome)
    ) WITHOUT ROWID""",
    """CREATE TRIGGER note_latest AFTER INSERT ON evidence BEGIN
        INSERT INTO latest
        VALUES (new.directive, new.series, new.outcome, new.time, new.id, new.number)
        ON CONFLICT (directive, series, outcome) DO UPDATE
        SET time = new.time, id = new.id, number = new.number
        WHERE (new.time, new.id) > (time, id);
    END""",
    """CREATE TRIGGER never_update BEFORE UPDATE ON evidence
        BEGIN SELECT RAISE(ABORT, 'evidence is append-only'); END""",
    """CREATE TRIGGER never_delete BEFORE DELETE ON evidence
        BEGIN SELECT RAISE(ABORT, 'evidence is append-only'); END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
)

MIGRATIONS = (_VERSION_1,)
VERSION = len(MIGRATIONS)

# A reader that does not know these can do without them, so they raise no version.
_SIDE_TABLES = {
    # Records whose place, which `evidence.time` holds, is later than they can have been made.
    "misdated": "id TEXT PRIMARY KEY, made_by INTEGER NOT NULL, UNIQUE (made_by, id)",
    "checks": "known TEXT NOT NULL",  # each that the project has or has lost, as JSON
    "told": "file TEXT NOT NULL, claim TEXT NOT NULL",  # digests of each that a sweep found false
}


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def is_foreign(database: sqlite3.Connection) -> bool:
    """Whether this is some other program's database."""
    query = "SELECT application_id != ? AND EXISTS (SELECT * FROM sqlite_master)"
    row = database.execute(f"{query} FROM pragma_application_id", [APPLICATION_ID]).fetchone()
    return bool(row[0])


def migrate(database: sqlite3.Connection) -> None:
    """Bring a ledger up to date, in one transaction with the record of having done so."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        for migration in MIGRATIONS[version_of(database) :]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {VERSION}")


def add_side_tables(database: sqlite3.Connection) -> None:
    """A ledger that can only be read gets empty ones, which last until it is closed."""
    if not _missing_tables(database):
        return
    try:
        with database:
            database.execute("BEGIN IMMEDIATE")
            for name in _missing_tables(database):
                database.execute(f"CREATE TABLE {name} ({_SIDE_TABLES[name]})")
                if name == "misdated":
                    restore_order(database)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_READONLY:
            raise
        for name in _missing_tables(database):
            database.execute(f"CREATE TEMP TABLE {name} ({_SIDE_TABLES[name]})")


def _missing_tables(database: sqlite3.Connection) -> list[str]:
    present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    return [name for name in _SIDE_TABLES if name not in present]
