"""The public verbs, which join the layers below. `stentor` exports each of them."""
