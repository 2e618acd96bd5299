"""SMAOD's settings against ECOD, HBOS, isolation forest and kNN, by ROC AUC.

`choose` tries a grid of settings on tasks cut from data/. `run` scores the default and the winner of that
grid on tasks from other tables. No detector sees a label.
"""

from functools import partial

import numpy as np
import pandas as pd
from pyod.models.ecod import ECOD
from pyod.models.hbos import HBOS
from scipy.stats import wilcoxon
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale

from fuzzygrain import SMAOD
from fuzzygrain.tables import TABLES, TASKS, load_table, load_task

from . import sources

PEERS = {
    "ECOD": lambda Z: ECOD().fit(Z).decision_scores_,
    "HBOS": lambda Z: HBOS().fit(Z).decision_scores_,
    "isolation forest": lambda Z: -IsolationForest(random_state=0).fit(Z).score_samples(Z),
    "kNN": lambda Z: NearestNeighbors(n_neighbors=5).fit(Z).kneighbors()[0][:, -1],
}
GRID = {
    f"SMAOD {weight} {divisor:g}": {"weight": weight, "radius_divisor": divisor}
    for weight in ("linear", "sqrt", "log")
    for divisor in (0.25, 0.5, 1, 2, 4, 8, 16)
}

# At most two tasks from a source table, the first in alphabetical order, so that no table dominates.
KEEL = """
    car-good car-vgood flare-F kddcup-buffer_overflow_vs_back kddcup-guess_passwd_vs_satan
    kr-vs-k-one_vs_fifteen kr-vs-k-three_vs_eleven zoo-3
    cleveland-0_vs_4 dermatology-6 led7digit-0-2-4-5-6-7-8-9_vs_1 page-blocks-1-3_vs_4 page-blocks0 pima
    poker-8-9_vs_5 poker-8-9_vs_6 segment0 shuttle-2_vs_5 shuttle-6_vs_2-3 vowel0
    winequality-red-3_vs_5 winequality-red-4
""".split()  # noqa: SIM905
# The other held-out tables with text columns (australian is crx, recoded).
THINNED = ["automobile", "crx", "post-operative", "saheart", "splice", "adult"]


def cut(X: pd.DataFrame, y: pd.Series, label: object) -> tuple[pd.DataFrame, pd.Series]:
    """The task of finding one class, thinned to 5 % of the rows but to no fewer than five."""
    normal = np.flatnonzero(y != label)
    odd = np.random.default_rng(0).permutation(np.flatnonzero(y == label))[: max(5, len(normal) // 19)]
    rows = np.sort(np.r_[normal, odd])
    return X.iloc[rows], (y.iloc[rows] == label).astype(int)


def rare_labels(y: pd.Series) -> list:
    """The classes of four rows or more, rarest first, without the largest."""
    sizes = y.value_counts().sort_index().sort_values(kind="stable")[:-1]
    return list(sizes.index[sizes >= 4])


def own_tasks() -> sources.Tasks:
    """The paper's three tasks, and up to four cut from each table in data/."""
    found = {name: load_task(name) for name in TASKS["smaod"]}
    for name in TABLES:
        X = load_table(name)
        X = X[X.select_dtypes("number").notna().all(axis=1)]  # the peers take no gaps among numbers
        y = X.pop("class")
        if name == "abalone":  # its class counts rings
            y = pd.Series(np.select([y <= 4, y >= 19], ["young", "old"], "adult"))
        found |= {f"{name} {label}": cut(X, y, label) for label in rare_labels(y)[:4]}
    return found


def tasks() -> sources.Tasks:
    """The held-out tasks, half of them with text columns. y = 1 marks the outliers."""
    keel, whole = sources.keel_tasks(), sources.held_out_tables() | sources.adult()
    thinned = {name: cut(*whole[name], rare_labels(whole[name][1])[0]) for name in THINNED}
    return {name: keel[name] for name in KEEL} | thinned


def score(found: sources.Tasks, settings: dict[str, dict]) -> pd.DataFrame:
    """One row per task and one AUC per detector. The peers get one-hot, min-max scaled columns."""
    rows = []
    for name, (X, y) in found.items():
        Z = minmax_scale(pd.get_dummies(X, dummy_na=True).astype(float))
        Z = Z[:, np.ptp(Z, axis=0) > 0]
        auc = partial(roc_auc_score, y)
        rows.append(
            {"task": name, "rows": len(X), "text_columns": X.select_dtypes(exclude="number").shape[1]}
            | {label: auc(SMAOD(**given).fit(X).outlier_factor_) for label, given in settings.items()}
            | {label: auc(peer(Z)) for label, peer in PEERS.items()}
        )
    return pd.DataFrame(rows).round(4)


def choose() -> str:
    """The setting in `GRID` with the highest mean AUC on the tasks cut from data/."""
    return score(own_tasks(), GRID)[list(GRID)].mean().idxmax()


def run() -> pd.DataFrame:
    chosen = choose()
    return score(tasks(), {"SMAOD": {}, chosen: GRID[chosen]})


def summary(frame: pd.DataFrame) -> str:
    scores, text = frame.drop(columns=["task", "rows", "text_columns"]), frame["text_columns"] > 0
    means, chosen = scores.mean(), scores.columns[1]
    best = means[list(PEERS)].idxmax()
    call = 'SMAOD(weight="{weight}", radius_divisor={radius_divisor:g})'.format(**GRID[chosen])
    names = {"SMAOD": "`SMAOD()`", chosen: f"`{call}`"}
    lines = [
        f"Mean ROC AUC on {len(frame)} held-out tasks, {text.sum()} of them with text columns. `SMAOD()` is "
        f"the paper's factor at λ = 1. `{call}` is the best of {len(GRID)} settings on tasks cut from "
        "`data/`; the log weight is ours. The peers get one-hot, min-max scaled columns and their own "
        "defaults, with k = 5.",
        "",
        "| Detector | All tasks | With text columns | Numeric only |",
        "|---|---|---|---|",
        *(
            f"| {names.get(name, name)} | {means[name]:.3f} | {auc[text].mean():.3f} | "
            f"{auc[~text].mean():.3f} |"
            for name, auc in scores.items()
        ),
        "",
        f"Target, `SMAOD()` at or above the best peer ({best}): "
        f"**{'met' if means['SMAOD'] >= means[best] else 'missed'}**, {means['SMAOD'] - means[best]:+.3f} "
        f"(Wilcoxon p = {wilcoxon(scores['SMAOD'], scores[best]).pvalue:.2g}). The chosen setting is at "
        f"{means[chosen] - means[best]:+.3f} (p = {wilcoxon(scores[chosen], scores[best]).pvalue:.2g}).",
    ]
    return "\n".join(lines)
