"""What the notebooks share as a course: one small data set, self-checking exercises and sliders."""

import inspect
import io
import os
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display

from .exhibits import literal, say

STRAY = 59  # the row of `toy()` that carries the majority's label deep in the minority's ground


def toy() -> tuple[np.ndarray, np.ndarray]:
    """The course's 75 points in the unit square, and their labels: 0 for 60 rows, 1 for the last 15.

    The majority has a dense part (rows 0 to 34), a sparse part (35 to 58) and one `STRAY` row.
    """
    random = np.random.RandomState(7)  # the legacy stream is frozen across NumPy versions
    dense = random.normal([0.22, 0.27], 0.06, (35, 2))
    sparse = random.normal([0.38, 0.62], [0.13, 0.13], (24, 2))
    minority = random.normal([0.72, 0.42], [0.09, 0.12], (15, 2))
    return np.vstack([dense, sparse, [[0.9, 0.3]], minority]).round(3), np.repeat([0, 1], [60, 15])


def _fault(answer: Any, expected: Any, tol: float) -> str:
    """What is wrong with `answer`, without giving `expected` away; empty if nothing is."""
    if answer is None or answer is Ellipsis:
        return "There is no answer yet."
    if isinstance(expected, str):
        same = str(answer).strip().casefold() == expected.casefold()
        return "" if same else f"The answer is not {answer!r}."
    if isinstance(expected, set | frozenset):
        return "" if set(answer) == expected else "The set has other members."
    if isinstance(expected, Mapping):
        if set(answer.keys()) != set(expected):
            return f"The keys should be {list(expected)}."
        answer, expected = [answer[key] for key in expected], list(expected.values())
    if isinstance(expected, list | tuple) and not all(isinstance(part, Real) for part in expected):
        if len(answer) != len(expected):
            return f"The answer should have {len(expected)} parts, not {len(answer)}."
        return next(filter(None, (_fault(a, e, tol) for a, e in zip(answer, expected, strict=True))), "")
    answer, expected = np.asarray(answer), np.asarray(expected)
    if any(value is None or value is Ellipsis for value in answer.flat):
        return "There is no answer yet."
    if answer.shape != expected.shape:
        return f"The answer should have shape {expected.shape}, not {answer.shape}."
    numeric = expected.dtype.kind in "iuf"
    right = np.isclose(answer, expected, rtol=tol, atol=tol) if numeric else answer == expected
    if np.all(right):
        return ""
    if expected.ndim == 0 and expected.dtype.kind == "b":
        return "That does not do it yet."
    if answer.ndim == 0:
        return f"The answer is not {answer.item():{'.4g' if numeric else ''}}."
    return f"{np.sum(~right)} of {right.size} values are wrong."


def check(
    attempt: Callable[[], Any],
    expected: Any,
    *,
    hint: str,
    mistakes: Mapping[str, Any] | None = None,
    tol: float = 1e-4,
) -> None:
    """Show whether `attempt()` gives `expected`, and a hint if not. A wrong answer never raises.

    Numbers, arrays, text, sets and tuples or dicts of them can be compared. `mistakes` maps a more
    specific hint to the wrong answer that earns it.
    """
    try:
        answer = attempt()
        fault = _fault(answer, expected, tol)
        if fault:
            hint = next((h for h, wrong in (mistakes or {}).items() if not _fault(answer, wrong, tol)), hint)
    except NotImplementedError:
        fault = "There is no answer yet."
    except Exception as error:  # whatever a student's code raises, the rest of the notebook must still run
        fault = f"Trying your answer raised {type(error).__name__}: {error}."
    text = f"✗ **Not yet.** {literal(fault)} *Hint:* {hint}" if fault else "✓ **Correct.**"
    display({"text/markdown": text}, metadata={"fuzzygrain_check": "failed" if fault else "passed"}, raw=True)


def _slider(label: str, spec: tuple | list, start: Any) -> Any:
    import ipywidgets

    look = {"description": label, "style": {"description_width": "6em"}, "layout": {"width": "32em"}}
    if isinstance(spec, list):
        options = [(f"{value:.4g}" if isinstance(value, float) else str(value), value) for value in spec]
        return ipywidgets.SelectionSlider(options=options, value=start if start in spec else spec[0], **look)
    low, high, step = spec
    kind = ipywidgets.IntSlider if all(isinstance(end, int) for end in spec) else ipywidgets.FloatSlider
    return kind(min=low, max=high, step=step, value=start if isinstance(start, Real) else low, **look)


def sliders(draw: Callable[..., Any], **specs: tuple | list) -> None:
    """Show a slider for each named argument of `draw`, which returns a figure, and redraw as they move.

    A spec is `(low, high, step)` or a list of values. Each slider starts at the argument's default.
    """
    labels = {name: {"lam": "λ", "gamma": "γ", "delta": "δ"}.get(name, name) for name in specs}
    defaults = inspect.signature(draw).parameters
    if os.environ.get("FUZZYGRAIN_HEADLESS"):
        # Build the picture once, so that a headless run still finds a broken slider.
        unset = [name for name in specs if defaults[name].default is inspect.Parameter.empty]
        plt.close(draw(**{name: specs[name][0] for name in unset}))
        say(f"*Run this cell in JupyterLab to drag {' and '.join(labels.values())}.*")
        return
    import ipywidgets

    controls = {name: _slider(labels[name], spec, defaults[name].default) for name, spec in specs.items()}
    picture = ipywidgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
    problem = ipywidgets.Label()

    def redraw() -> None:
        figure = draw(**{name: control.value for name, control in controls.items()})
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=100, pil_kwargs={"compress_level": 1})
        plt.close(figure)
        picture.value = buffer.getvalue()  # swapping one image's bytes does not flicker

    def moved(_: Any) -> None:
        try:
            redraw()
            problem.value = ""
        except Exception as error:  # JupyterLab would send it to a log that nobody has open
            problem.value = f"The picture shows the last setting that worked. {type(error).__name__}: {error}"

    redraw()
    for control in controls.values():
        control.observe(moved, names="value")
    display(ipywidgets.VBox([*controls.values(), picture, problem]))
