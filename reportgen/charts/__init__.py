"""Evaluation -> SVG."""
