"""Plot plumbing for the notebooks, one module each, so that their cells can stay on the method."""
