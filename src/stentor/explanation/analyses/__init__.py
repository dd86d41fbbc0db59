"""Experiments on a network. Each gives data, and draws nothing."""
