"""A report written out: its summary as text, and its files in CSV and JSON."""
