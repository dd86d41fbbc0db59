"""What a model is: species, reactions, parameters and rules. Plain, immutable data."""
