"""The bundled data sets, and reading users' files."""
