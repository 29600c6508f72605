"""Each option, declared once for the command line, the settings file and Python."""
