"""`FuzzySVCCV()` against tuned class-weighted SVC and tuned SMOTE + SVC, by nested G-mean.

The defaults were chosen on `own_tasks`, which are cut from data/. `run` scores them on other tables.
"""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from fuzzygrain import FuzzySVCCV
from fuzzygrain.metrics import g_mean
from fuzzygrain.study import peers
from fuzzygrain.study.claims import p_text
from fuzzygrain.study.datasets import Split, stratified
from fuzzygrain.study.encoding import Encoder
from fuzzygrain.study.statistics import mean_ranks, wilcoxon_holm
from fuzzygrain.tables import TABLES, load_table

from . import sources

FOLDS = 5
PEERS = ["class-weighted SVC", "SMOTE + SVC"]
CONTROL = "FuzzySVCCV, class weights only"
METHODS = ["FuzzySVCCV", *PEERS, CONTROL]
MEMBERSHIPS = FuzzySVCCV().memberships


def own_tasks() -> sources.Tasks:
    """Up to four classes of each table in data/ against the rest; a common class is also thinned to 4 %."""
    rng, tasks = np.random.default_rng(0), {}
    for name in TABLES:
        X = load_table(name)
        y = X.pop("class").astype(str)
        sizes = y.value_counts().sort_index().sort_values(kind="stable")[:-1]
        for label in ["4", "6", "14", "19"] if name == "abalone" else sizes.index[sizes >= 8][:4]:
            rare, rest = (rng.permutation(np.flatnonzero(rows)) for rows in (y == label, y != label))
            rest, cuts = rest[:800], {f"{name} {label}": rare[:200]}
            if len(rare) > len(rest) / 5:
                cuts[f"{name} {label} thinned"] = rare[: max(8, len(rest) // 25)]
            for task, kept in cuts.items():
                rows = np.sort(np.r_[kept, rest])
                tasks[task] = X.iloc[rows], (y.iloc[rows] == label).astype(int)
    return tasks


def one_fold(X: pd.DataFrame, y: np.ndarray, split: Split) -> dict[str, Any]:
    """Each search sees the training rows alone. Also notes what `FuzzySVCCV()` picked."""
    train, test = split
    encoder = Encoder().fit(X.iloc[train])
    known, new = encoder.transform(X.iloc[train]), encoder.transform(X.iloc[test])
    ours, control = FuzzySVCCV(progress=False), FuzzySVCCV(memberships=["balanced"], progress=False)
    models = zip(METHODS, [ours, peers.class_weighted_svc(), peers.SmoteSVC(), control], strict=True)
    scores = {name: g_mean(y[test], model.fit(known, y[train]).predict(new)) for name, model in models}
    picks = {f"picked {name}": ours.best_params_["membership"] == name for name in MEMBERSHIPS}
    return scores | picks | {"moved threshold": ours.best_params_["margin_ratio"] != 1}


def score(tasks: sources.Tasks) -> pd.DataFrame:
    """One row per task: each method's mean G-mean, and the share of folds in which each choice was made."""
    folds = [(name, X, y.to_numpy(), s) for name, (X, y) in tasks.items() for s in stratified(y, FOLDS, 0)]
    rows = Parallel(-1)(delayed(one_fold)(*fold[1:]) for fold in folds)
    means = pd.DataFrame(rows, index=[fold[0] for fold in folds]).groupby(level=0, sort=False).mean()
    sizes = pd.DataFrame({name: {"rows": len(y), "minority": y.sum()} for name, (_, y) in tasks.items()}).T
    return sizes.join(means.round(4)).reset_index(names="task")


def run() -> pd.DataFrame:
    return score(sources.keel_tasks())


def summary(frame: pd.DataFrame) -> str:
    scores = frame[METHODS]
    means, ranks = scores.mean(), mean_ranks(scores)
    tests = wilcoxon_holm(scores, "FuzzySVCCV").set_index("rival")
    against = {t.Index: f"{t.wins}/{t.ties}/{t.losses} | {p_text(t.p_holm)}" for t in tests.itertuples()}
    margin = means["FuzzySVCCV"] - means[PEERS].max()
    picks = ", ".join(f"`{name}` {frame[f'picked {name}'].mean():.0%}" for name in MEMBERSHIPS)
    lines = [
        f"Mean G-mean on {len(frame)} held-out KEEL tasks, with {FOLDS} outer and 5 inner folds. "
        "All search the same C and γ on this package's solver. The last row is the default search with "
        '`memberships=["balanced"]`. Many tasks share a source table, so the p-values are on the small side.',
        "",
        "| Method | Mean G-mean | Mean rank | Win/tie/loss of `FuzzySVCCV()` | Wilcoxon–Holm |",
        "|---|---|---|---|---|",
        *(f"| {m} | {means[m]:.3f} | {ranks[m]:.2f} | {against.get(m, '– | –')} |" for m in METHODS),
        "",
        f"Target, at or above both peers: **{'met' if margin >= 0 else 'missed'}**, {margin:+.3f} against "
        f"the better one. Share of folds won by each membership (ties go to the first): {picks}. "
        f"A λ below 1 was picked in {frame['moved threshold'].mean():.0%}.",
    ]
    return "\n".join(lines)
