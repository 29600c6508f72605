"""Predictions -> each model's results, and how the models compare."""
