"""`sweep`: replicates over a grid of settings."""
