"""A candidate is a network with a map of its free values. Fitting and pruning see nothing else."""
