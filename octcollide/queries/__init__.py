"""The queries: one module for each family, with its functions and their results."""
