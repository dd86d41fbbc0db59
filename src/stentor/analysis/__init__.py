"""What a network does and how: beliefs, manipulations, motifs and assays."""
