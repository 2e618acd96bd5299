"""Density measures on plain arrays: k-distances, LOF, neighbourhood counts and rough sets."""
