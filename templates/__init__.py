"""The report's pages, sentences, style and script."""
