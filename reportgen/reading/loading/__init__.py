"""One input -> each of its models, with every row as it was read."""
