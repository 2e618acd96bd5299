"""Strange rows: SMAOD's ranking, wild cells and odd combinations, each explained in the table's own words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...estimators.smaod import SMAOD
from .combinations import Oddity, Pairs, Trends, strongest
from .inputs import Rows, Table, amount, cut_off_count, kind, shorten
from .wild import Fences


@dataclass
class Findings:
    """What is strange among the rows of one file. Rows are positions from 0, the strangest first."""

    rows: Rows
    scores: np.ndarray
    flagged: list[int]  # at or above the cut-off
    reasons: dict[int, str]  # for those, and for the highest few in any case
    culprits: pd.Series  # how many flagged rows have each column among their reasons
    wild: list[tuple[int, str, str]]  # row, column, what is wrong
    odd: list[tuple[Oddity, str]]

    @property
    def ranks(self) -> np.ndarray:
        return pd.Series(self.scores).rank(method="min", ascending=False).to_numpy(dtype=int)

    def columns(self) -> pd.DataFrame:
        """One line for each row, to go beside the user's columns."""
        flagged = np.zeros(len(self.scores), dtype=int)
        flagged[self.flagged] = 1
        wild: dict[int, list[str]] = {}
        for row, column, problem in self.wild:
            wild.setdefault(row, []).append(f"{_is(self.rows, row, column)}: {problem}")
        texts = {
            "outlier_reason": {row: self.reasons[row] for row in self.flagged},
            "wild_cell": {row: "; ".join(problems) for row, problems in wild.items()},
            "odd_combination": {odd.row: text for odd, text in self.odd},
        }
        frame = pd.DataFrame({"outlier_score": self.scores, "outlier_rank": self.ranks, "outlier": flagged})
        return frame.assign(**{name: pd.Series(text, dtype=object) for name, text in texts.items()})


class Screening:
    """Learns what is usual from a table. `own` holds the findings on it, and `new` those on a second file."""

    def __init__(self, table: Table, *, top: int | None = None, contamination: float | None = None) -> None:
        self.table = table
        self.top = cut_off_count(len(table.X), top, contamination)
        self.smaod = SMAOD().fit(table.X)
        self.fences = Fences.fit(table.X)
        tame = self.without_wild(table.X)
        self.trends, self.pairs = Trends(tame), Pairs(tame)
        scores = self.smaod.outlier_factor_
        # Rows tied with the cut-off are all flagged, unless they are the most ordinary rows of all.
        self.cut_off = max(np.sort(scores)[-self.top], np.nextafter(scores.min(), np.inf))
        self.own = self._findings(table, scores)
        self.new = table.new and self._findings(table.new, -self.smaod.score_samples(table.new.X))

    def without_wild(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.mask(self.fences.wild(X).reindex(columns=X.columns, fill_value=False))

    def _findings(self, rows: Rows, scores: np.ndarray) -> Findings:
        order = np.argsort(-scores, kind="stable")
        flagged = order[: np.sum(scores >= self.cut_off)].tolist()
        explained = order[: max(len(flagged), 0 if rows is self.table else 5)].tolist()
        causes = self._causes(rows, explained)
        reasons = {row: "; ".join(self._reason(rows, row, *cause) for cause in causes[row]) for row in causes}
        culprits = pd.Series(
            [name for row in flagged for name, _ in causes[row]], dtype=object
        ).value_counts()
        tame = self.without_wild(rows.X)
        odd = strongest(self.trends.find(tame), self.pairs.find(None if rows is self.table else tame))
        told = [(oddity, self._oddity(rows, oddity)) for oddity in odd]
        return Findings(rows, scores, flagged, reasons, culprits, self._wild(rows), told)

    def _causes(self, rows: Rows, which: list[int]) -> dict[int, list[tuple[str, int]]]:
        """Each row's three rarest values, as (column, rows that share it). Common values are no reason."""
        if not which:
            return {}
        sizes = self.smaod.explain(rows.X.iloc[which])["neighbours"].to_numpy()
        rarest = np.argsort(sizes, axis=1, kind="stable")[:, :3]
        names, half = list(rows.X), len(self.table.X) / 2
        return {
            row: [(names[j], int(size[j])) for j in columns if size[j] < half or j == columns[0]]
            for row, size, columns in zip(which, sizes, rarest, strict=True)
        }

    def _reason(self, rows: Rows, row: int, name: str, count: int) -> str:
        start = f"{count:,} of {len(self.table.X):,} rows {'has' if count == 1 else 'have'}"
        if pd.isna(rows.X.at[row, name]):
            return f"{start} no value for {shorten(name)}"
        if kind(self.table.X[name]) == "category":
            return f"{start} {_is(rows, row, name)}"
        radius = self.smaod.radii_[rows.X.columns.get_loc(name)]
        reach = (
            f"{radius / 86400:.0f} days"
            if kind(self.table.X[name]) == "date"
            else amount(float(f"{radius:.2g}"))
        )
        return f"{start} {shorten(name)} within {reach} of {shorten(rows.cell(row, name))}"

    def _wild(self, rows: Rows) -> list[tuple[int, str, str]]:
        wild, limits, found = self.fences.wild(rows.X), self.fences.limits, []
        for name in wild.columns[wild.any()]:
            low, high = limits.loc[name, ["low", "high"]]
            problem = f"the usual values run from {amount(low)} to {amount(high)}"
            for row, value in rows.X.loc[wild[name], name].items():
                found.append(
                    (max(value - high, low - value) / (high - low or abs(high) or 1), row, name, problem)
                )
        found.sort(key=lambda cell: -cell[0])
        unreadable = [
            (row, name, "not a finite number, so taken as missing") for row, name in rows.unreadable
        ]
        return [cell[1:] for cell in found] + unreadable

    def _oddity(self, rows: Rows, odd: Oddity) -> str:
        first, *others = (_is(rows, odd.row, name) for name in odd.columns)
        if odd.found is None:
            return f"{first}, but with {' and '.join(others)} it would be about {amount(odd.expected)}"
        like = (
            "" if all(isinstance(self.pairs.bins[name], pd.Index) for name in odd.columns) else " or near it"
        )
        return (
            f"{odd.found} of {len(self.table.X):,} rows {'has' if odd.found == 1 else 'have'} {first} with "
            f"{others[0]}{like}, where chance would give {odd.expected:,.0f}"
        )


def _is(rows: Rows, row: int, name: str) -> str:
    return f"{shorten(name)} = {shorten(rows.cell(row, name))}"
