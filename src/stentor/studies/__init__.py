"""The papers' experiments, the chemical Baldwin experiment, and sweeps."""
