"""Small tools that know nothing of geometry: paths, units, names and wording."""
