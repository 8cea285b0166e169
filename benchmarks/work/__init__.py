"""The inputs that suites share. All are seeded, and none depends on an answer of octcollide's."""
