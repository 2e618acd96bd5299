"""Tables as LaTeX. They need the booktabs package and no other."""

from typing import Any

import numpy as np
import pandas as pd

_MATHS = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "η": "eta", "θ": "theta"},
    **{"κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "ψ": "psi", "Ω": "Omega"},
    **{"π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "varphi", "χ": "chi", "ω": "omega"},
    **{"Δ": "Delta", "Σ": "Sigma", "Φ": "Phi", "±": "pm", "×": "times", "·": "cdot", "√": "surd"},
    **{"≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "→": "rightarrow", "∈": "in", "∞": "infty"},
    **{"⊆": "subseteq", "‖": "|", "⌊": "lfloor", "⌋": "rfloor", "✓": "surd"},
}
_REPLACEMENTS = str.maketrans(
    {
        **{c: "\\" + c for c in "&%$#_{}"},
        **{c: f"$\\{name}$" for c, name in _MATHS.items()},
        **{c: f"${c}$" for c in "<>|"},
        **{c: f"$^{{{plain}}}$" for c, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n", strict=True)},
        **{c: f"$_{{{plain}}}$" for c, plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼ", "0123456789ij", strict=True)},
        **{c: f"{{{c}}}" for c in "[*"},  # at the start of a row, the line break before would read these
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"−": "$-$", "–": "--", "—": "---", "…": r"\dots{}", "\n": " ", "\r": " "},
    }
)


def escape(text: Any) -> str:
    """`text` as LaTeX that prints it literally."""
    return str(text).translate(_REPLACEMENTS)


def booktabs(frame: pd.DataFrame, *, digits: int = 3, bold: Any = None, footer: int = 0) -> str:
    """A tabular environment. `bold` marks cells to stress; the last `footer` rows go below a rule.

    The index is printed unless it merely counts the rows.
    """
    marks = np.zeros(frame.shape, dtype=bool) if bold is None else np.asarray(bold)
    counting = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    names = [] if counting else ["" if name is None else escape(name) for name in frame.index.names]
    heads = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in frame.columns]
    rows = []
    for (label, *values), stressed in zip(frame.itertuples(name=None), marks, strict=True):
        labels = [] if counting else label if isinstance(frame.index, pd.MultiIndex) else [label]
        cells = [_cell(value, digits) for value in values]
        cells = [rf"\textbf{{{cell}}}" if mark else cell for cell, mark in zip(cells, stressed, strict=True)]
        rows.append(_row([*map(escape, labels), *cells]))
    if footer:
        rows.insert(len(rows) - footer, r"\midrule")
    wordy = [any(isinstance(v, str) and v[:1].isalpha() for v in column) for _, column in frame.items()]
    alignment = "l" * len(names) + "".join("l" if words else "r" for words in wordy)
    top = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row([*names, *map(escape, heads)]),
        r"\midrule",
    ]
    return "\n".join([*top, *rows, r"\bottomrule", r"\end{tabular}", ""])


def _cell(value: Any, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "--"
    return escape(f"{value:z.{digits}f}".replace("-", "−") if isinstance(value, float) else value)


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
