"""The rows in which each lane keeps its clock.

A lane has `DONE` so much of the `SPAN` to its next stop, in `AGE` steps. `NEXT_READING` is counted as `DONE` is.
"""

CLOCK_ROWS = 13

(
    SPAN,
    DONE,
    AGE,
    MOVING,
    STEP,
    ERROR,
    ACCEPTED,
    NEXT_STEP,
    LAST_ERROR,
    DOSED,
    STEP_AFTER_DOSE,
    EXPLICIT_STEP,
    NEXT_READING,
) = range(CLOCK_ROWS)
