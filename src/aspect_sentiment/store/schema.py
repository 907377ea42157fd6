"""The tables of a stored analysis. SQLite keeps the comments, so a tool that shows the schema shows them too.

A released format never changes: raise `FORMAT_VERSION`, and migrate the older files.
"""

APPLICATION_ID = 0x41535031  # "ASP1"
FORMAT_VERSION = 2

SCHEMA = """
CREATE TABLE settings (  -- how exports are read
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

CREATE TABLE exports (  -- each file, or table in memory, that was added
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    digest BLOB NOT NULL UNIQUE,  -- of what was read from it
    columns TEXT NOT NULL,  -- a JSON list
    warnings TEXT NOT NULL,  -- a JSON list
    added_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    is_finished INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,  -- from 0 in the order of adding, and never used again
    key TEXT UNIQUE,
    export INTEGER NOT NULL REFERENCES exports,  -- the first that held its texts as they are now
    row INTEGER NOT NULL,  -- in that export, as a spreadsheet shows it
    rating REAL,  -- higher is better
    date TEXT,  -- YYYY-MM-DD
    cells TEXT NOT NULL,  -- a JSON object of the user's columns, without the texts
    digest BLOB NOT NULL  -- of the texts
);
CREATE INDEX reviews_by_digest ON reviews (digest);

CREATE TABLE texts (
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    source_column TEXT NOT NULL,
    question TEXT,
    text TEXT NOT NULL,
    own_words TEXT,  -- what the model read, where a quoted mail or a signature was blanked
    PRIMARY KEY (review, source_column)
);

CREATE TABLE removed (  -- so that a later export does not bring a removed review back
    key_digest BLOB PRIMARY KEY,
    review INTEGER NOT NULL
);

CREATE TABLE earlier_reviews (  -- what an export replaced, while the workbench can take that back
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL,
    content TEXT NOT NULL  -- JSON: its export, its texts and cells, its check and its draw
);

CREATE TABLE models (  -- one is current. Another is there only until it has encoded every review
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    identity TEXT NOT NULL UNIQUE,  -- a hash of all its weights, and of its arguments
    description TEXT NOT NULL,  -- JSON: its labels, its heads and how it was run
    is_current INTEGER NOT NULL
);

CREATE TABLE findings (  -- one with neither span is a verdict on the whole text
    id INTEGER PRIMARY KEY,
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    text INTEGER NOT NULL,  -- the position of its column among the settings' text_columns
    term TEXT,  -- the aspect's name, where it was asked for
    aspect_start INTEGER,  -- offsets count characters from 0, and an end is past the last one
    aspect_end INTEGER,
    opinion_start INTEGER,
    opinion_end INTEGER,
    label TEXT NOT NULL,
    score REAL NOT NULL,
    probabilities TEXT NOT NULL,  -- a JSON list, in the order of the model's labels
    request REAL  -- the probability that it asks for something, if the model can tell
);
CREATE INDEX findings_by_review ON findings (review);

CREATE TABLE encodings (  -- a row for each review that a model has read
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    first_finding INTEGER NOT NULL,  -- its findings have this id and the next ones
    findings INTEGER NOT NULL,
    vectors BLOB,  -- for each finding a float32 scale, then integers of 8 or 16 bits; little-endian
    UNIQUE (review, model)
);
CREATE INDEX encodings_by_finding ON encodings (model, first_finding, findings);

CREATE TABLE phrases (  -- the vectors of the codebook's names, descriptions and examples
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    phrase TEXT NOT NULL,
    vector BLOB NOT NULL,  -- little-endian float32
    PRIMARY KEY (model, phrase)
);

CREATE TABLE topics (  -- and their parents, which are headings with no codes of their own
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    phrase TEXT,  -- the name as the model reads it, which a rename leaves alone. A parent has none
    parent INTEGER REFERENCES topics DEFERRABLE INITIALLY DEFERRED,
    description TEXT NOT NULL,
    examples TEXT NOT NULL,  -- a JSON list
    merged_into INTEGER REFERENCES topics DEFERRABLE INITIALLY DEFERRED,  -- which then has its reviews and checks
    position INTEGER  -- in the codebook. A topic that has left it has none, and stays for its checks
);

CREATE TABLE assignments (  -- derived from the findings and the codebook. A finding may have two
    finding INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
    topic INTEGER NOT NULL,
    PRIMARY KEY (finding, topic)
) WITHOUT ROWID;

CREATE TABLE checks (  -- that someone has coded a review. With no check_codes, it has no topic
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    coder TEXT,  -- the name of a language model, or NULL for a person
    is_random INTEGER NOT NULL,  -- whether the review was drawn at random
    asked TEXT NOT NULL,  -- a JSON list of the topics that were on offer. The check says nothing of another,
                          -- unless one of these is merged into that
    checked_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE check_codes (
    review INTEGER NOT NULL REFERENCES checks ON DELETE CASCADE,
    topic INTEGER NOT NULL REFERENCES topics,
    label TEXT  -- NULL for any
);
CREATE INDEX check_codes_by_review ON check_codes (review);

CREATE TABLE draws (  -- each review that was offered for checking
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    is_random INTEGER NOT NULL,
    asked TEXT NOT NULL  -- as in checks
);

CREATE TABLE replies (  -- of a language model, usable or not
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    asked BLOB NOT NULL,  -- a hash of the coder and its instructions
    reply TEXT NOT NULL,  -- a JSON string
    PRIMARY KEY (review, asked)
);

CREATE TABLE outside_texts (  -- coded texts that teach, but are no reviews and count in no figure
    text TEXT PRIMARY KEY,
    codes TEXT NOT NULL,  -- a JSON list of pairs: a topic's id and a label
    asked TEXT NOT NULL,  -- as in checks
    model INTEGER REFERENCES models ON DELETE SET NULL,  -- that has read it
    kinds TEXT,  -- JSON, for each finding: its label's position, whether it has an opinion, and is the whole text
    vectors BLOB  -- little-endian float16
);

CREATE TABLE lessons (  -- what corrects the model's score for a topic
    model TEXT NOT NULL,  -- a hash of its weights
    topic INTEGER NOT NULL REFERENCES topics,
    is_given INTEGER NOT NULL,  -- with the topics, from another analysis. Otherwise it is derived from the checks
    terms TEXT NOT NULL,  -- as in the JSON form of taught topics
    PRIMARY KEY (topic, is_given)
);

CREATE TABLE held_out (  -- a checked review's codes by lessons that were fitted without it
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    topic INTEGER,  -- NULL if it has none
    label TEXT
);
CREATE INDEX held_out_by_review ON held_out (review);

CREATE TABLE unlearnt (  -- the reviews whose checks have changed since the lessons were fitted
    review INTEGER PRIMARY KEY
);

CREATE VIEW own_codes (review, topic, label) AS  -- what the model says of each review without knowing its check
    SELECT findings.review, assignments.topic, findings.label
    FROM findings JOIN assignments ON assignments.finding = findings.id
    WHERE findings.review NOT IN (SELECT review FROM held_out)
    UNION ALL
    SELECT review, topic, label FROM held_out WHERE topic IS NOT NULL;

CREATE VIEW current_check_codes (review, topic, label) AS  -- under the topics that the codebook has now
    SELECT DISTINCT check_codes.review, listed.id, check_codes.label
    FROM check_codes
    JOIN topics AS checked ON checked.id = check_codes.topic
    JOIN topics AS listed ON listed.id = coalesce(checked.merged_into, checked.id)
    WHERE listed.position IS NOT NULL;

CREATE VIEW code_sources (review, topic, label, finding) AS  -- a check outranks the model
    SELECT findings.review, assignments.topic, findings.label, findings.id
    FROM assignments
    JOIN findings ON findings.id = assignments.finding
    LEFT JOIN checks ON checks.review = findings.review
    WHERE checks.review IS NULL OR NOT EXISTS (
        SELECT 1 FROM json_each(checks.asked) AS asked CROSS JOIN topics ON topics.id = asked.value
        WHERE coalesce(topics.merged_into, topics.id) = assignments.topic
    ) OR EXISTS (
        SELECT 1 FROM check_codes JOIN topics ON topics.id = check_codes.topic
        WHERE check_codes.review = checks.review AND coalesce(topics.merged_into, topics.id) = assignments.topic
            AND coalesce(check_codes.label, findings.label) = findings.label
    )
    UNION ALL
    SELECT checked.review, checked.topic, checked.label, NULL
    FROM current_check_codes AS checked
    WHERE NOT EXISTS (
        SELECT 1 FROM findings JOIN assignments ON assignments.finding = findings.id
        WHERE findings.review = checked.review AND assignments.topic = checked.topic
            AND coalesce(checked.label, findings.label) = findings.label
    );

CREATE VIEW codes (review, topic, parent, label) AS  -- each review's distinct topics and labels, by name
    SELECT DISTINCT code_sources.review, topics.name, parents.name, code_sources.label
    FROM code_sources
    JOIN topics ON topics.id = code_sources.topic
    LEFT JOIN topics AS parents ON parents.id = topics.parent;
"""
