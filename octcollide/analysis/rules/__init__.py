"""Settings for some pairs of parts: `Rule`, files of rules, and what they do to a check."""
