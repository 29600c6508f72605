"""The owner's page: what to do, why, and what to mind."""
