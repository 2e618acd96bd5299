"""The bundled data sets, and reading users' files."""

from .bundled import RULES, TABLES, TASKS, load_table, load_task

__all__ = ["RULES", "TABLES", "TASKS", "load_table", "load_task"]
