"""`reproduce`: each paper's claims, beside what we measure."""
