"""Statistics on arrays. Knows nothing of files, settings or words."""
