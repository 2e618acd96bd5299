"""The five estimators and the baselines they are compared with."""
