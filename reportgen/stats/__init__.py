"""The statistics, in numpy alone. Nothing here knows of files, settings or words."""
