"""Which classes there are, which is positive, and what each score then means."""
