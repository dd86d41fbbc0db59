"""Figures and HTML pages. Nothing here simulates."""
