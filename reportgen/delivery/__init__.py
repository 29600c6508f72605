"""Finished reports -> files, an archive or a mailbox."""
