"""Evaluation -> text, Markdown, HTML and PDF."""
