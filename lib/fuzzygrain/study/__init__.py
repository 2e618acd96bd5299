"""Comparing methods, judging claims, and showing the results."""
