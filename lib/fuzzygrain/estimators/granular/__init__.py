"""The parts of `GranularSVDD`: its settings, one layer of balls, their growth, and the decision."""
