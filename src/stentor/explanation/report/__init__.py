"""The page that explains a network."""
