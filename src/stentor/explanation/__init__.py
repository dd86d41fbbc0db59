"""`explain` and `prune`: what a network does, and how."""
