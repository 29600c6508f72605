"""A chart as plain data, and how it is drawn as SVG. Knows nothing of evaluations or of any language."""
