"""The grader's size limits and timeouts. docs/grading-rules.md lists each for instructors."""

MB = 10**6

# Limits of the input files
MAX_NOTEBOOK_BYTES = 50 * MB
MAX_NOTEBOOK_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000  # the total of a notebook's cells, without outputs and images
MAX_SOURCE_LINES = 100_000
MAX_JSON_DEPTH = 200
MAX_JSON_CONTAINERS = 200_000  # the number of objects and arrays in a notebook
MAX_JSON_VALUES = 2_000_000  # the number of keys and values, such as lines of saved output
MAX_UNPACKED_ZIP_BYTES = 2000 * MB
MAX_ZIP_ENTRIES = 50_000
MAX_STUDENT_ZIP_NOTEBOOKS = 100  # also applies to the directory of one upload
MAX_OTHER_FILE_ROWS = 20  # a student's further files that are not notebooks share one row
MAX_DATA_BYTES = 50 * MB  # the total of the files copied to one notebook's working directory
MAX_ANSWER_CHARACTERS = 20_000  # the length of one written answer
MAX_SHEET_BYTES = 100 * MB  # the size of a roster or of a decompressed workbook

# Limits of the worker process, which runs submitted code
MAX_MEMORY_BYTES = 1000 * MB
MAX_GRADESCOPE_MEMORY_BYTES = 500 * MB  # the container's 768 MB must also hold the grader
MAX_TEMPORARY_FILE_BYTES = 100 * MB
MAX_MESSAGE_BYTES = 10 * MB  # the size of one message from the worker

# Limits of the cell outputs. Excess output is discarded, and does not affect the score.
MAX_CELL_CHARACTERS = 10_000
MAX_CELL_FIGURES = 10
MAX_NOTEBOOK_OUTPUT_BYTES = 20 * MB

# Limits of a feedback page. Beyond these limits, Markdown or a formula is shown as plain text.
MAX_PAGE_MARKDOWN_CHARACTERS = 60_000
MAX_FORMULA_CHARACTERS = 2000

# Limits of the figure cache. Beyond these limits, the notebook's own worker renders the figure.
MAX_FIGURE_REQUEST_BYTES = MB // 2
MAX_FIGURE_REQUESTS = 30  # the number of cache queries per notebook
MAX_CACHED_FIGURES = 200
FIGURE_TIMEOUT_SECONDS = 2

# Timeouts, in CPU time
CELL_TIMEOUT_SECONDS = 5  # the default of --timeout
STARTUP_TIMEOUT_SECONDS = 60
REPAIR_TIMEOUT_SECONDS = 10  # the repair search normally stops at its SEARCH_TIMEOUT_SECONDS

# Timeouts as multiples of the cell timeout
EXERCISE_TIMEOUT_FACTOR = 0.6
DEPENDENT_EXERCISE_TIMEOUT_FACTOR = 0.04  # for an answer that uses a function that timed out
NOTEBOOK_SOFT_TIMEOUT_FACTOR = 12  # after this timeout, only each cell's definitions are run
NOTEBOOK_HARD_TIMEOUT_FACTOR = 24  # a notebook that exceeds this timeout is not graded

# Wall-clock timeouts, as multiples of the CPU timeout
SLEEPING_TIMEOUT_FACTOR = 5  # applies while the worker is blocked, as in time.sleep
RUNNABLE_TIMEOUT_FACTOR = 50  # applies while the worker is running or waiting for a CPU
