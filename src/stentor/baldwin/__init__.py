"""The model of Hinton & Nowlan 1987, and its theory. It needs none of the chemical layers."""
