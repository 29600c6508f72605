"""Measures coverage, false alarms, detection and bias on models whose truth is known."""
