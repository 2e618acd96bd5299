"""A paper's claims, and the fixed rules that turn our results into verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING

import pandas as pd

from .statistics import DIGITS

if TYPE_CHECKING:
    from .result import Comparison

VERDICTS = HOLDS, PARTLY, FAILS, UNTESTABLE = "holds", "partly holds", "does not hold", "cannot be tested"


@dataclass(frozen=True)
class Claim:
    """One row of a ledger: what was claimed, what was printed, what we found, and how it was judged."""

    claim: str
    published: str
    ours: str
    rule: str
    verdict: str

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS:
            raise ValueError(f"A verdict is one of {VERDICTS}, not {self.verdict!r}.")


def ledger(claims: Iterable[Claim]) -> pd.DataFrame:
    """The claims as a table."""
    return pd.DataFrame(map(astuple, claims), columns=[field.name for field in fields(Claim)])


def beats_verdict(nested_wins: int, best_on_test_wins: int, claimed: int, total: int) -> str:
    """The verdict on "A beats B on `claimed` of `total` data sets"."""
    if nested_wins >= claimed:
        return HOLDS
    return PARTLY if best_on_test_wins >= claimed or nested_wins > total / 2 else FAILS


def number_verdict(published: float, ours: float) -> str:
    """A number holds within 2 % of its published value, and partly holds within 10 %."""
    gap = round(abs(ours - published), DIGITS)
    within = [gap <= round(share * abs(published), DIGITS) for share in (0.02, 0.10)]
    return HOLDS if within[0] else PARTLY if within[1] else FAILS


def beats(
    claim: str,
    result: "Comparison",
    method: str,
    rivals: str | Sequence[str] | None = None,
    metric: str | None = None,
    *,
    claimed: int | None = None,
    published: str = "",
    stand_in: str = "",
) -> Claim:
    """Judge "`method` beats `rivals`" (by default all the others) on `claimed` data sets (by default all).

    A data set counts when the method is strictly ahead of every rival. The test reported is against the
    strongest rival, adjusted for the number of rivals.
    """
    if rivals is None:
        rivals = [name for name in result.methods if name != method]
    rivals = [rivals] if isinstance(rivals, str) else list(rivals)
    result = result.select([method, *rivals])
    total = len(result.datasets)
    claimed = total if claimed is None else claimed
    tables = [result.table(metric, protocol) for protocol in ("nested", "best_on_test")]
    leads = [(table[method] - table[rivals].max(axis=1)).round(DIGITS) for table in tables]
    nested, best_on_test = (int((lead > 0).sum()) for lead in leads)
    test = result.wilcoxon_holm(metric, "nested", reference=method).round(DIGITS)
    test = test.loc[test["difference"].idxmin()]
    name, p = "Wilcoxon–Holm", test["p_holm"]
    if total == 1:
        name, p = "corrected t-test", result.t_test(method, test["rival"], metric, "nested")["p"].iloc[0]
    ours = (
        f"ahead on {nested} of {total} nested and {best_on_test} of {total} best-on-test; nested mean "
        f"{test['difference']:+z.3f} against {test['rival']} ({name} {p_text(p)})"
    )
    rule = f"holds if ahead on {claimed} of {total} nested; partly if so best-on-test, or on most sets nested"
    verdict = beats_verdict(nested, best_on_test, claimed, total)
    return Claim(claim, published or f"ahead on {claimed} of {total}", _noted(ours, stand_in), rule, verdict)


def number(
    claim: str, published: float, ours: float, *, unit: str = "", detail: str = "", stand_in: str = ""
) -> Claim:
    """Judge a published number against ours, obtained under the paper's own protocol."""
    found = f"{ours:.4g}{unit}" + (f"; {detail}" if detail else "")
    rule = "holds within 2 % of the published value under the paper's protocol; partly within 10 %"
    return Claim(
        claim, f"{published:g}{unit}", _noted(found, stand_in), rule, number_verdict(published, ours)
    )


def judged(
    claim: str, published: str, ours: str, rule: str, *, holds: bool, partly: bool = False, stand_in: str = ""
) -> Claim:
    """A claim with a rule of its own, which the caller has evaluated."""
    return Claim(
        claim, published, _noted(ours, stand_in), rule, HOLDS if holds else PARTLY if partly else FAILS
    )


def untestable(claim: str, published: str, why: str) -> Claim:
    """A claim that needs something lost."""
    return Claim(claim, published, why, "needs something that is lost", UNTESTABLE)


def p_text(p: float) -> str:
    """A p-value as it is printed in a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _noted(ours: str, stand_in: str) -> str:
    return f"{ours}. Stand-in: {stand_in}" if stand_in else ours
