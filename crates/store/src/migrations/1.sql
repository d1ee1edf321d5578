-- Blobs are postcard encodings. An "ascending list" holds the gaps between its numbers.

CREATE TABLE tests (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- This and the next three are NULL for a test that only imported reports name.
    runner TEXT,
    file TEXT,
    -- The module or binary that holds it.
    container TEXT,
    -- In native order.
    position INTEGER,
    -- It no longer exists, and stays only for the runs that name it.
    retired INTEGER NOT NULL DEFAULT 0,
    -- When the newest run that names it started.
    last_run INTEGER NOT NULL DEFAULT 0,
    -- 0 free, 1 never moved, 2 nothing before it is reordered.
    restraint INTEGER NOT NULL DEFAULT 0,
    -- Recording its coverage made it fail.
    unrecordable INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    -- Microseconds since 1970.
    started INTEGER NOT NULL,
    -- zstd of (ascending list of tests, statuses, microseconds).
    outcomes BLOB NOT NULL,
    -- A list of paths.
    changed_files BLOB NOT NULL
) STRICT;

CREATE TABLE paths (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    -- A hash of the file's metadata when it had this digest, which spares reading it again.
    stamp INTEGER,
    digest INTEGER,
    -- The last run rewrote it.
    rewritten INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Contents of files that tests ran or read.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    path INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    -- Source files only: four little-endian bytes a line.
    line_hashes BLOB,
    -- A list of (function name, ascending list of executable lines).
    outline BLOB,
    UNIQUE (path, digest)
) STRICT;

-- States of the whole project that a test last passed on.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    digest INTEGER NOT NULL UNIQUE,
    -- (ascending list of paths, their digests).
    files BLOB NOT NULL
) STRICT;

-- Shared by all the tests that ran just these lines of this version.
CREATE TABLE line_sets (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    -- An ascending list; empty for a file that was read rather than run.
    lines BLOB NOT NULL,
    UNIQUE (version, digest)
) STRICT;

CREATE TABLE configurations (
    id INTEGER PRIMARY KEY,
    runner TEXT NOT NULL,
    -- A digest of the toolchain, packages and features.
    name TEXT NOT NULL,
    used INTEGER NOT NULL,
    last_snapshot INTEGER,
    -- The time that it takes to load its tests.
    loading_seconds REAL NOT NULL DEFAULT 0,
    -- Instrumentation broke this project's tests.
    unrecordable INTEGER NOT NULL DEFAULT 0,
    -- So did a scout.
    unscoutable INTEGER NOT NULL DEFAULT 0,
    -- An ascending list of the line sets that run outside any test.
    load_time BLOB NOT NULL DEFAULT x'00',
    -- The same for the lines that open the project's files.
    openings BLOB NOT NULL DEFAULT x'00',
    UNIQUE (runner, name)
) STRICT;

CREATE TABLE states (
    configuration INTEGER NOT NULL,
    test INTEGER NOT NULL,
    passed_on INTEGER,
    -- An ascending list of line sets.
    coverage BLOB,
    -- 0 outdated, 1 all that the test ran when it last passed, 2 all of that which can be followed.
    fidelity INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (configuration, test)
) STRICT, WITHOUT ROWID;

-- Set-up that tests share, such as a module's fixture.
CREATE TABLE setups (
    name TEXT PRIMARY KEY,
    seconds REAL NOT NULL,
    used INTEGER NOT NULL
) STRICT;

-- Source files whose instrumentation made a test fail.
CREATE TABLE left_alone (path TEXT PRIMARY KEY) STRICT;

-- What the latest run on this machine did, and why.
CREATE TABLE last_run (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    run TEXT NOT NULL,
    runner TEXT NOT NULL,
    -- zstd of (the gaps between its tests in order, `Account`).
    account BLOB NOT NULL
) STRICT;
