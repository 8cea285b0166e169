"""Brute-force answers to test against, and the inputs to ask about.

The oracles try every triangle and call nothing in octcollide. Those for rays and nearest points use
only + - * / and comparisons, so they run in float64, or without any rounding on arrays that have
been through `arithmetic.rational`.
"""
