"""The outline as a Word document. `file.py` has what Word needs, and `blocks.py` lays out each kind of block."""
