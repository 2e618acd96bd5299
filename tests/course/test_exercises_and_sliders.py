import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from fuzzygrain.study import course

EXPECTED = [0, 0.5, True, False, "", "falls", [1, 2], np.eye(2), {1, 2}, {"a": 1}, (1, [2, 3]), ["a", "b"]]


def unfinished():
    raise NotImplementedError


def verdict(shown):
    data, metadata = shown[-1]
    return metadata["fuzzygrain_check"], data["text/markdown"]


@pytest.mark.parametrize("expected", EXPECTED)
def test_a_check_accepts_the_answer_and_rejects_every_stub(expected, shown):
    course.check(lambda: expected, expected, hint="Think.")
    assert verdict(shown)[0] == "passed"
    for stub in lambda: None, lambda: ..., lambda: (..., ...), lambda: [], unfinished, lambda: 1 / 0:
        course.check(stub, expected, hint="Think.")
        assert verdict(shown)[0] == "failed" and "Think." in verdict(shown)[1]


@pytest.mark.parametrize(
    ("answer", "expected", "says"),
    [
        (1, [1, 1], "shape (2,), not ()"),
        ([1, 5, np.nan], [1, 2, 3], "2 of 3 values"),
        (0.501, 0.5, "not 0.501"),
        ("rises", "falls", "not 'rises'"),
        ({"b": 1}, {"a": 1}, "keys"),
        ((1, [2, 4]), (1, [2, 3]), "1 of 2 values"),
        ((1,), (1, [2, 3]), "2 parts"),
        ((..., ...), (1, 2), "no answer yet"),
        (np.False_, True, "does not do it yet"),
    ],
)
def test_a_check_says_what_is_wrong(answer, expected, says, shown):
    course.check(lambda: answer, expected, hint="Think.")
    assert verdict(shown)[0] == "failed" and says in verdict(shown)[1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(0.33333, 1 / 3), (" Falls", "falls"), (pd.Series([1, 2]), [1, 2]), ([2, 1], {1, 2})],
)
def test_a_check_forgives_form(answer, expected, shown):
    course.check(lambda: answer, expected, hint="Think.")
    assert verdict(shown)[0] == "passed"


def test_a_known_mistake_earns_its_own_hint(shown):
    course.check(lambda: 9, 3, hint="Think.", mistakes={"Take the root.": 9})
    assert "Take the root." in verdict(shown)[1] and "Think." not in verdict(shown)[1]


def line(k=2, gamma=4.0):
    if k == 3:
        raise ValueError("no threes")
    figure, ax = plt.subplots(figsize=(2, 2))
    ax.plot([0, k], [0, gamma])
    return figure


def test_sliders_start_at_the_defaults_and_redraw(shown):
    course.sliders(line, k=(1, 5, 1), gamma=[1.0, 4.0])
    k, gamma, picture, problem = shown[0][0].children
    assert (k.value, gamma.value, gamma.description) == (2, 4.0, "γ")
    before = bytes(picture.value)
    k.value = 3
    assert bytes(picture.value) == before and "no threes" in problem.value
    k.value = 4
    assert bytes(picture.value) != before and not problem.value
    assert not plt.get_fignums()


def test_a_headless_run_shows_no_widget_but_still_tries_the_picture(shown, monkeypatch):
    monkeypatch.setenv("FUZZYGRAIN_HEADLESS", "1")
    course.sliders(line, k=(1, 5, 1))
    assert list(shown[0][0]) == ["text/markdown"] and not plt.get_fignums()
    with pytest.raises(ValueError, match="no threes"):
        course.sliders(lambda k=3: line(k), k=(1, 5, 1))


def test_the_toy_data_is_as_the_notebooks_describe_it():
    X, y = course.toy()
    assert np.bincount(y).tolist() == [60, 15] and X.min() > 0 and X.max() < 1
    assert y[course.STRAY] == 0 and X[:, 0].argmax() == course.STRAY
    assert X[:35].std(axis=0).max() < X[35:59].std(axis=0).min()
