"""What every stage needs and none owns: harmless text, hashes and progress."""
