# conda env create -f environment.yml, then conda activate fuzzygrain (or the same with micromamba).
# make uses this environment while it is active. requirements.lock has the exact tested versions.
name: fuzzygrain
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cvxpy>=1.5.3
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - numba>=0.60
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - scikit-learn>=1.6.1
  - scipy>=1.13
  - pip
  - pip:
      # This checkout, and the smaller packages that pyproject.toml lists.
      - -e .[lab,dask,book,dev]
