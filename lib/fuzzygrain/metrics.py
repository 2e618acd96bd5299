"""Scores for tasks with a rare class.

Each takes one row of predictions and gives a number, or a stack of rows, one for each candidate of a
search, and gives a vector. `positive` is the class of interest. Left out, it is the rarer of two classes
(the later label on a tie); with more classes, precision, recall and F1 are then averaged over the classes.
With `sample_weight`, a row counts as that many rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def minority(y: ArrayLike) -> Any:
    """The label with the fewest rows; the later label on a tie."""
    classes, counts = np.unique(np.asarray(y), return_counts=True)
    return classes[rarest(counts)]


def rarest(counts: np.ndarray) -> Any:
    """The place of the smallest count along the last axis; the later place on a tie."""
    return counts.shape[-1] - 1 - counts[..., ::-1].argmin(axis=-1)


def accuracy(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, sample_weight: Any = None) -> Any:
    """The share of rows predicted correctly."""
    truth, predicted = _aligned(y_true, y_pred)
    return _plain(np.average(predicted == truth, axis=-1, weights=sample_weight))


def balanced_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, sample_weight: Any = None
) -> Any:
    """The mean of the classes' recalls."""
    return _plain(_recalls(y_true, y_pred, sample_weight).mean(axis=0))


def g_mean(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, sample_weight: Any = None) -> Any:
    """The geometric mean of the classes' recalls: sqrt(TPR * TNR) for two classes."""
    recalls = _recalls(y_true, y_pred, sample_weight)
    return _plain((recalls ** (1 / len(recalls))).prod(axis=0))


def precision(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None) -> Any:
    """The share of the rows called positive that are positive; 0 when none is called positive."""
    hits, called, _ = _counts(y_true, y_pred, positive)
    return _plain((hits / np.maximum(called, 1)).mean(axis=0))


def recall(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None) -> Any:
    """The share of the positive rows that are found."""
    hits, _, present = _counts(y_true, y_pred, positive)
    return _plain((hits / np.maximum(present, 1)).mean(axis=0))


def f1(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None) -> Any:
    """The harmonic mean of precision and recall."""
    hits, called, present = _counts(y_true, y_pred, positive)
    return _plain((2 * hits / np.maximum(called + present, 1)).mean(axis=0))


def g_mean_pr(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, sample_weight: Any = None) -> Any:
    """sqrt(precision * recall), which the LOF-FSVM paper prints under the name G-mean."""
    hits, called, present = _counts(y_true, y_pred, positive, sample_weight)
    return _plain((hits / np.sqrt(np.where(hits > 0, called * present, 1))).mean(axis=0))


def mcc(y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None) -> Any:
    """Matthews' correlation of predictions and labels, from -1 to 1; 0 when one class is always predicted."""
    truth, predicted = _aligned(y_true, y_pred)
    n, labels = len(truth), np.union1d(truth, predicted)
    called = np.stack([(predicted == label).sum(axis=-1) for label in labels], axis=-1) / n
    present = np.array([(truth == label).sum() for label in labels]) / n
    covariance = (predicted == truth).mean(axis=-1) - (called * present).sum(axis=-1)
    spread = np.sqrt((1 - (called**2).sum(axis=-1)) * (1 - (present**2).sum()))
    return _plain(covariance / np.where(spread > 0, spread, np.inf))


def auc(y_true: ArrayLike, scores: ArrayLike, positive: Any = None) -> Any:
    """The area under the ROC curve: the chance that a positive row outscores another, a tie counting half.

    Scores rise towards `positive`. Without it they rise towards the later label, as `decision_function` does.
    """
    _, found, seen = _ranking(y_true, scores, positive)
    positives, negatives = found[..., -1], seen[..., -1] - found[..., -1]
    # The trapezoid rule. Tied rows share one point of the curve, so only the first of them takes a step.
    steps = np.diff(seen - found, axis=-1, prepend=0)
    heights = 2 * found - np.diff(found, axis=-1, prepend=0)
    return _plain((steps * heights).sum(axis=-1) / (2 * positives * negatives))


def average_precision(y_true: ArrayLike, scores: ArrayLike, positive: Any = None) -> Any:
    """The precision at each positive row's score, averaged. Scores are read as in `auc`."""
    is_positive, found, seen = _ranking(y_true, scores, positive)
    return _plain((is_positive * found / seen).sum(axis=-1) / found[..., -1])


def precision_at_k(y_true: ArrayLike, scores: ArrayLike, positive: Any = None, k: int | None = None) -> Any:
    """The share of the k highest scores that are positive rows; by default k is the number of those.

    Rows that tie for the last places share them. Scores are read as in `auc`.
    """
    hits, places, _ = _top(y_true, scores, positive, k)
    return _plain(hits / places)


def recall_at_k(y_true: ArrayLike, scores: ArrayLike, positive: Any = None, k: int | None = None) -> Any:
    """The share of the positive rows that are among the k highest scores, counted as in `precision_at_k`."""
    hits, _, positives = _top(y_true, scores, positive, k)
    return _plain(hits / positives)


ON_LABELS: dict[str, Callable[..., Any]] = {
    score.__name__: score
    for score in (g_mean, g_mean_pr, precision, recall, f1, accuracy, balanced_accuracy, mcc)
}
ON_SCORES: dict[str, Callable[..., Any]] = {"auc": auc, "average_precision": average_precision}


def _aligned(y_true: ArrayLike, outputs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    truth, outputs = np.asarray(y_true), np.asarray(outputs)
    if truth.ndim != 1 or not len(truth) or outputs.shape[-1:] != truth.shape:
        raise ValueError(f"Labels of shape {truth.shape} do not match predictions of shape {outputs.shape}.")
    return truth, outputs


def _plain(value: np.ndarray) -> Any:
    return value if np.ndim(value) else float(value)


def _recalls(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: Any) -> np.ndarray:
    truth, predicted = _aligned(y_true, y_pred)
    right, weights = predicted == truth, _weights(sample_weight, truth)
    classes = [truth == label for label in np.unique(truth[weights > 0])]
    return np.array([right[..., rows] @ weights[rows] / weights[rows].sum() for rows in classes])


def _weights(sample_weight: Any, truth: np.ndarray) -> np.ndarray:
    return np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, dtype=float)


def _counts(y_true: ArrayLike, y_pred: ArrayLike, positive: Any, sample_weight: Any = None) -> np.ndarray:
    """Hits, rows called positive and rows truly positive, for each class of interest."""
    truth, predicted = _aligned(y_true, y_pred)
    labels = np.unique(truth) if positive is None else [positive]
    if len(labels) == 2:
        labels = [minority(truth)]
    counts, weights = [], _weights(sample_weight, truth)
    for label in labels:
        called, present = predicted == label, truth == label
        counts.append(np.broadcast_arrays((called & present) @ weights, called @ weights, present @ weights))
    return np.swapaxes(np.array(counts), 0, 1)


def _top(y_true: ArrayLike, scores: ArrayLike, positive: Any, k: int | None) -> tuple[np.ndarray, int, int]:
    """The positive rows to expect in the first k places, the number of places, and all the positive rows."""
    if k is not None and k < 1:
        raise ValueError(f"k must be 1 or more, not {k!r}.")
    is_positive, found, seen = _ranking(y_true, scores, positive)
    positives = int(found.max())
    k = positives if k is None else min(k, seen.shape[-1])
    last = seen[..., k - 1, None]
    above, tied = seen < last, seen == last
    share = (k - above.sum(axis=-1)) / tied.sum(axis=-1)
    return (is_positive & above).sum(axis=-1) + share * (is_positive & tied).sum(axis=-1), k, positives


def _ranking(y_true: ArrayLike, scores: ArrayLike, positive: Any) -> tuple[np.ndarray, ...]:
    """From the top score down: is the row positive, and how many positives and rows score as high."""
    truth, values = _aligned(y_true, np.asarray(scores, dtype=float))
    if positive is None:
        classes, positive = np.unique(truth), minority(truth)
        if len(classes) > 2:
            raise ValueError(f"With {len(classes)} classes, say which one is `positive`.")
        values = values if positive == classes[-1] else -values
    is_positive = truth == positive
    if is_positive.all() or not is_positive.any():
        raise ValueError(f"A ranking needs rows both inside and outside the class {positive}.")
    if np.isnan(values).any():
        raise ValueError("The scores contain NaN.")
    order = np.argsort(-values, axis=-1)
    values, is_positive = np.take_along_axis(values, order, axis=-1), is_positive[order]
    n = len(truth)
    last_tied = np.broadcast_to(np.arange(n), values.shape).copy()
    last_tied[..., :-1][values[..., :-1] == values[..., 1:]] = n
    last_tied = np.minimum.accumulate(last_tied[..., ::-1], axis=-1)[..., ::-1]
    return is_positive, np.take_along_axis(is_positive.cumsum(axis=-1), last_tied, axis=-1), last_tied + 1
