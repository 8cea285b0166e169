"""One module per library that octcollide is measured against.

Each has `version()`, and drives its library in the fastest way known to give the answer.
"""
