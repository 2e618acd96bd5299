"""Our repair of SMAOD: the logarithms of neighbourhood sizes, along many random sequences of columns."""

from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from .._threads import map_blocks, map_columns
from ..spatial.sequences import SAMPLE, Sequences
from ._columns import MISSING, UNSEEN, Cells, as_cells
from ._detector import Detector
from .rarity.cells import CellTerms
from .rarity.pairs import PairTerms
from .rarity.reasons import Explainer, Reason

RADII = (0.25, 2.0)  # in spreads
BLOCK = 16_384  # rows whose neighbourhoods stay in the processor's cache together
ONE_BLOCK = 4_000  # so few rows are not worth a second thread


class RarityEnsemble(Detector):
    """Outlier detector for tables that mix numbers, text, dates and gaps.

    The outlier factor is the sum of three terms, which `score_parts` gives apart:

    - sequences. Each sequence has a sample of s ≤ 256 training rows, and each of its steps a column and a
      radius. A step keeps those of the row's neighbours that are within the radius in that column too. The
      term is the mean over all steps of ``log((1 + s) / (1 + neighbours))``.
    - cell. A mean dilutes one wild cell, so the row's worst cell adds the log of how far it stands out.
    - pair. Likewise for its least expected pair of values. For most rows the last two terms are 0.

    A row is not its own neighbour: of the training rows equal to it, one is left out. Isolation forest (Liu,
    Ting and Zhou, 2008) and RS-Hash (Sathe and Aggarwal, 2016) also average random cuts of small samples.

    Parameters
    ----------
    contamination : float in (0, 0.5]
        The share of training rows to call outliers. Rows tied with the cut-off all count as normal.
    categorical : "auto", "all", or a list of names, positions or booleans
        Text, category and bool columns are always categorical; a list adds to them.
    n_sequences, depth : int
        The number of sequences, and of steps in each.
    random_state : int, RandomState or None
        Draws the samples, columns and radii.

    Attributes
    ----------
    outlier_factor_ : ndarray of shape (n,)
        The factor of the training rows. Higher is stranger.
    offset_ : float
        Rows whose `score_samples` is below this are outliers.
    is_categorical_ : ndarray of shape (m,)
        Which columns were read as categories.
    spreads_ : ndarray of shape (m,)
        A standard deviation that ignores typos, in each column's units (seconds for times; 0 for categories).
    sequences_, radii_ : ndarray of shape (n_sequences, depth)
        Each step's column, by position, and its radius in that column's units.
    samples_ : ndarray of shape (n_sequences, s)
        The positions of the training rows that each sequence counts.
    n_samples_fit_ : int
        The number of training rows.
    """

    def __init__(
        self,
        *,
        contamination: float = 0.1,
        categorical: Any = "auto",
        n_sequences: int = 100,
        depth: int = 8,
        random_state: Any = 0,
    ) -> None:
        self.contamination = contamination
        self.categorical = categorical
        self.n_sequences = n_sequences
        self.depth = depth
        self.random_state = random_state

    def score_parts(self, X: Any) -> pd.DataFrame:
        """The three terms of each row's factor, "sequences", "cell" and "pair", labelled like `X`."""
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(self._parts(self._encode(X)).T, index, ["sequences", "cell", "pair"])

    def explain(self, X: Any) -> pd.DataFrame:
        """The reasons for each row's score: one per line, strongest first, labelled like the row in `X`.

        An ordinary row has no line, and a common value is never a reason. The columns are:

        - `kind`: "very high", "very low", "rare category", "missing", "present" (a number among gaps),
          "combination" (two values that avoid each other) or "uncommon mix" (up to four, for a flagged row
          with no other reason).
        - `columns` and `conditions`: tuples of the names, and of `Condition(column, low, high)`.
        - `rows`: how many of all the training rows meet the conditions. `expected`: how many would if the
          columns were independent.
        - `points`: the cell or pair term that the reason earns; 0 for what is merely rare.
        - `text`: the conditions, unrounded, and their count.
        """
        encoded, table = self._encode(X), pd.DataFrame(as_cells(X))
        parts = self._parts(encoded)
        flagged = -parts.sum(axis=0) < self.offset_
        explainer = Explainer(self._rows, self._schema, self._cells, self._pairs)
        rows, reasons = [], []
        for i in np.flatnonzero(flagged | parts[1:].any(axis=0)):
            unseen = {c: table.iat[i, c] for c in np.flatnonzero(encoded[i] == UNSEEN).tolist()}
            found = explainer.reasons(encoded[i], unseen, flagged[i])
            rows += [i] * len(found)
            reasons += found
        return pd.DataFrame(reasons, table.index.take(rows), Reason._fields)

    def _fit(self, encoded: np.ndarray, table: Cells) -> np.ndarray:
        n, random = len(encoded), check_random_state(self.random_state)
        ordered = np.empty(encoded.T.shape)
        map_columns(lambda c: np.copyto(ordered[c], np.sort(encoded.T[c])), ordered)
        self._rows = encoded
        self._cells = CellTerms(ordered, self.is_categorical_)
        self.spreads_ = self._cells.spreads
        columns, rows = self._by_content(ordered)
        self._pairs = PairTerms(encoded, ordered, self.is_categorical_, columns)

        # Columns and rows are dealt like cards, so that each is used about equally often.
        shape, size = (self.n_sequences, self.depth), min(n, SAMPLE)
        deck = np.resize(random.permutation(columns), self.n_sequences * self.depth)
        self.sequences_ = random.permutation(deck).reshape(shape)
        self.radii_ = self.spreads_[self.sequences_] * np.exp(random.uniform(*np.log(RADII), shape))
        self.samples_ = np.resize(random.permutation(rows), (self.n_sequences, size))
        self._sequences = Sequences(encoded, self.samples_, self.sequences_, self.radii_)
        return self._factor(encoded)

    def _by_content(self, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns that tell rows apart, and the rows, in an order free of layout and units."""
        constant = ordered[:, 0] == ordered[:, -1]
        all_different = self._cells.categories == ordered.shape[1]
        useful = np.flatnonzero(~constant & ~all_different)
        if not len(useful):
            useful = np.arange(len(ordered))

        spread = self.spreads_[:, None] > 0
        low, unit = np.where(spread, self._cells.low[:, None], 0), np.where(spread, self.spreads_[:, None], 1)
        plain, varies = np.empty(ordered.shape), spread | self.is_categorical_[:, None]

        def unitless(c: slice) -> None:
            values = self._rows.T[c]
            plain[c] = np.where(varies[c], np.arcsinh((values - low[c]) / unit[c]), 0)
            plain[c][values == MISSING] = -np.pi

        map_columns(unitless, plain)
        shapes = plain.mean(axis=1)[useful].round(9)
        columns = useful[np.lexsort(([str(self._schema.names[c]) for c in useful], shapes))]
        weights = np.zeros(len(plain))
        weights[columns] = np.random.default_rng(0).normal(size=len(columns))
        return columns, np.argsort(np.einsum("c,ci->i", weights, plain))

    def _parts(self, encoded: np.ndarray) -> np.ndarray:
        def score(first: int, last: int) -> np.ndarray:
            X = np.asfortranarray(encoded[first:last])
            rarity = np.log1p(self.samples_.shape[1]) - self._sequences.mean_log_sizes(X)
            return np.array(
                [rarity, self._cells.terms(X).max(axis=1), self._pairs.terms(X).max(axis=1, initial=0)]
            )

        n = len(encoded)
        blocks = 1 if n <= ONE_BLOCK else 2 * ceil(n / (2 * BLOCK))  # even, so that no core waits
        return np.hstack(map_blocks(score, n, ceil(n / blocks)))

    def _factor(self, encoded: np.ndarray) -> np.ndarray:
        sequences, cell, pair = self._parts(encoded)
        return sequences + cell + pair

    def _check_parameters(self) -> None:
        for name, value in ("n_sequences", self.n_sequences), ("depth", self.depth):
            if not (isinstance(value, Integral) and value >= 1):
                raise ValueError(f"{name} must be a whole number from 1 up, got {value!r}.")
