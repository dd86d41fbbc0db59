"""`evolve`: planning a run, driving its search, and its result."""
