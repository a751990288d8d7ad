"""The stated limits on input. docs/importing.md and docs/server.md list them for users."""

UPLOAD_BYTES = 200 * 10**9
FILES_PER_IMPORT = 20_000
REQUEST_BYTES = 50 * 10**6
"""The body of any request but an upload's."""
ACTIVE_JOBS = 1_000
DISK_RESERVE_BYTES = 200 * 10**6

ARCHIVE_DEPTH = 3
# An archive may unpack to this many times its size, and a small one to the floor.
ARCHIVE_RATIO = 200
ARCHIVE_FLOOR_BYTES = 200 * 10**6

TABLE_BYTES = 4 * 10**9
TABLE_ROWS = 50_000_000
TABLE_COLUMNS = 1_000

GRID_CELLS = 1_000_000_000
CURVILINEAR_CELLS = 30_000_000
GRID_STEPS = 1_000_000
GRID_BYTES = 500 * 10**9
STUDY_INDEX_BYTES = 500 * 10**6
"""The rows, summaries and figures in a study's archive."""

CAMERAS = 12
CAMERA_FILE_BYTES = 5 * 10**6
"""A file of lenses, distances or a rig."""
WIDE_FILE_BYTES = 100 * 10**6
"""DLTdv's and MultiCamSelfCal's files of points."""
WIDE_FILE_COLUMNS = 1_000_000
BOARD_PHOTOS = 2_000
VIDEO_PIXELS = 40_000_000

CLASSIFIED_TRACKS = 5_000
"""The labelled animals or trips that `classify` learns from."""
MODEL_STEPS = 20_000_000
"""The regular steps that a movement model learns from or segments."""
FUTURE_PLACES = 50_000_000
"""The positions of one forecast or simulation."""
FUTURE_STEPS = 100_000

PAIRS = 2_000
PATH_TICKS = 20_000_000
"""The steps of all the paths that `leadership` takes, with those in their gaps."""
