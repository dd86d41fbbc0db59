"""Run folders, checkpoints and executors."""
