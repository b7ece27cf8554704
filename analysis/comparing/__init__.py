"""Comparing a study's groups of drawings: reading what is asked about, and handing it to `limner.statistics`."""
