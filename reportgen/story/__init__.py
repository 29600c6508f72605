"""Evaluation -> what each section says and shows, as plain data in no language."""
