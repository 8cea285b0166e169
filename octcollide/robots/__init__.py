"""Robots: their descriptions, and queries by joint positions."""
