"""`simulate`, `score` and `preview_task`, and the time courses that other features show too."""
