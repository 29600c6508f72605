"""Predictions and settings -> the numbers of an Evaluation."""
