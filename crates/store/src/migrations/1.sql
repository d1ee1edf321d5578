-- A blob is a postcard encoding in a zstd frame with a checksum, of the Rust type named beside it.
-- Planning reads nearly everything, and a few large values load many times faster than rows do.

-- Test ids. Elsewhere a test goes by its number: its position in these pages, end to end.
CREATE TABLE names (
    page INTEGER PRIMARY KEY,
    -- `Vec<String>`
    names BLOB NOT NULL
) STRICT;

-- Never changed once written, but for their tests' numbers.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    -- The shards of one build share this, and count as one run. Otherwise it is the id.
    build TEXT NOT NULL,
    -- Microseconds since 1970.
    started INTEGER NOT NULL,
    -- `Vec<String>`
    changed_files BLOB NOT NULL,
    -- `runs::outcomes::Columns`
    outcomes BLOB NOT NULL
) STRICT;

CREATE INDEX runs_in_order ON runs (started, id, build);

-- A runner with one toolchain and set of features, and what each test last did there.
CREATE TABLE configurations (
    runner TEXT NOT NULL,
    name TEXT NOT NULL,
    used INTEGER NOT NULL,
    -- Of the encoding, to spare writing the same again.
    digest INTEGER NOT NULL,
    -- `facts::Ledger`
    body BLOB NOT NULL,
    PRIMARY KEY (runner, name)
) STRICT;

-- Everything else: one row for each `parts::Part`. A missing row is an empty value.
CREATE TABLE parts (
    name TEXT PRIMARY KEY,
    digest INTEGER NOT NULL,
    body BLOB NOT NULL
) STRICT;
