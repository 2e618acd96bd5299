import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def patients():
    """Weight follows height, only women are pregnant, and sugar decides the outcome."""
    rng, n = np.random.default_rng(0), 300
    height, sugar, sex = rng.normal(168, 9, n), rng.normal(5.5, 1, n), rng.choice(["f", "m"], n)
    return pd.DataFrame(
        {
            "patient": [f"{i:04d}" for i in range(1, n + 1)],
            "height": height.round(1),
            "weight": (height - 105 + rng.normal(0, 2, n)).round(1),
            "sugar": sugar.round(2),
            "sex": sex,
            "pregnant": np.where((sex == "f") & (rng.random(n) < 0.5), "yes", "no"),
            "outcome": np.where(sugar + rng.normal(0, 0.2, n) > 6.3, "ill", "well"),
        }
    )


@pytest.fixture
def saved(tmp_path):
    def saved(frame, name="table.csv", **options):
        frame.to_csv(tmp_path / name, index=False, encoding="utf-8", **options)
        return tmp_path / name

    return saved
