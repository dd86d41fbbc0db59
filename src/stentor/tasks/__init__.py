"""Protocols, targets and ideal observers: plain data, with no simulation."""
