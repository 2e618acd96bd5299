"""What every classifier made of balls does once its layers are grown."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .decision import Decision
from .growth import Growth, ScaledTable, Step
from .settings import Settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Ball:
    """One SVDD sphere. `size` counts its parent's rows inside it, and `purity` is the share of its class.

    `attributes` holds column names, or numbers if X had no names. The centre is the sum of `alpha` times
    the images of the training rows `support`, under the Gaussian kernel with this `gamma`.
    """

    label: Any
    layer: int
    attributes: tuple[Any, ...]
    size: int
    purity: float
    radius: float
    final: bool
    gamma: float = field(repr=False)
    support: np.ndarray = field(repr=False)
    alpha: np.ndarray = field(repr=False)
    _home: tuple[ScaledTable, Step, int] = field(repr=False)

    def distance(self, X: ArrayLike) -> np.ndarray:
        """Kernel-space distances to the centre. X has all the training columns, in their own units."""
        table, step, number = self._home
        return step.layer.distances(table.scale(np.asarray(X, dtype=float)), np.array([number]))[0]


class BallClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses give the parameters, which are fields of `Settings`, and may change `_grow`."""

    def _grow(self, growth: Growth, settings: Settings) -> list[Step]:
        return growth.steps(settings)

    def _table_of(self, X: ArrayLike, y: ArrayLike) -> ScaledTable:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        return ScaledTable(np.asarray(X), np.asarray(y), getattr(self, "feature_names_in_", None))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the balls. X is numeric, in any units."""
        settings = Settings(**self.get_params(deep=False))
        table = self._table_of(X, y)
        self._steps = self._grow(Growth(table, [settings]), settings)
        self._settings, self._table, self.classes_ = settings, table, table.classes
        self.attribute_order_ = self._steps[-1].layer.attributes.copy()
        return self

    def _decision(self, X: ArrayLike) -> Decision:
        check_is_fitted(self, "classes_")
        return Decision(self._table, validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the vote, or minus its least distance. Of two classes, their difference."""
        scores = self._decision(X).scores(self._steps, self._settings)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of the deciding ball."""
        scores = self._decision(X).scores(self._steps, self._settings)
        return self.classes_[scores.argmax(axis=1)]

    @property
    def layers_(self) -> list[list[Ball]]:
        """Every ball, final or not, layer by layer."""
        check_is_fitted(self, "classes_")
        return [[self._ball(n, b) for b in range(len(step.final))] for n, step in enumerate(self._steps)]

    @property
    def balls_(self) -> list[Ball]:
        """The final balls."""
        return [ball for layer in self.layers_ for ball in layer if ball.final]

    def _ball(self, number: int, b: int) -> Ball:
        table, step = self._table, self._steps[number]
        layer, own = step.layer, slice(*step.layer.ends[b : b + 2])
        return Ball(
            label=table.classes.item(layer.labels[b]),
            layer=number + 1,
            attributes=tuple(table.names[a] for a in layer.attributes),
            size=int(layer.sizes[b]),
            purity=float(layer.purities[b]),
            radius=float(layer.radii(b)),
            final=bool(step.final[b]),
            gamma=float(layer.gammas[b]),
            support=table.sorting[layer.rows[layer.support[own]]],
            alpha=layer.alpha[own],
            _home=(table, step, b),
        )

    def explain(self, X: ArrayLike) -> "pd.DataFrame":
        """One line per row of X: the `prediction` and the `ball` that decided it, as a place in `balls_`.

        Then come that ball's `layer`, `attributes`, `size`, `purity` and `radius`, the row's `distance`
        to its centre and whether the row is `inside`. With `nearest="vote"`, `vote` is the winning share.
        """
        import pandas as pd

        decision = self._decision(X)
        scores, depth, ball = decision.explained(self._steps, self._settings)
        final = np.concatenate([step.final for step in self._steps])
        firsts = np.cumsum([0] + [len(step.final) for step in self._steps])
        places, distance = final.cumsum()[firsts[depth] + ball] - 1, np.empty(len(scores))
        for rows in pd.Series(places).groupby(places).indices.values():
            distance[rows] = self._steps[depth[rows[0]]].layer.distances(decision.Z[rows], ball[rows[:1]])[0]

        facts = ["layer", "attributes", "size", "purity", "radius"]
        balls = pd.DataFrame([[getattr(b, fact) for fact in facts] for b in self.balls_], columns=facts)
        report = balls.iloc[places].reset_index(names="ball")
        report.insert(0, "prediction", self.classes_[scores.argmax(axis=1)])
        report["distance"] = distance
        report["inside"] = distance <= report["radius"]
        if self._settings.nearest == "vote":
            report["vote"] = scores.max(axis=1)
        return report.set_axis(X.index) if isinstance(X, pd.DataFrame) else report

    def sweep(
        self, X: ArrayLike, y: ArrayLike, X_new: ArrayLike, candidates: list[dict[str, Any]]
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """What a fit with each dict of parameters would say about `X_new`, with their common work shared.

        Returns labels, and for two classes decision values, one row per candidate. `self` is unchanged.
        """
        own = self.get_params(deep=False)
        reader = type(self)(**own)
        if unknown := {name for candidate in candidates for name in candidate} - set(own):
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        every = [Settings(**own | candidate) for candidate in candidates]
        table = reader._table_of(X, y)
        growth = Growth(table, every)
        decision = Decision(table, validate_data(reader, X_new, dtype=np.float64, reset=False))
        winners = np.empty((len(every), len(decision.Z)), dtype=np.intp)
        margins = np.empty(winners.shape)
        for number, settings in enumerate(every):
            scores = decision.scores(self._grow(growth, settings), settings)
            winners[number], margins[number] = scores.argmax(axis=1), scores[:, 1] - scores[:, 0]
        return table.classes[winners], margins if len(table.classes) == 2 else None
