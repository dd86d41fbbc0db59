"""Genomes, formulas and variation. A genome expresses a Network."""
