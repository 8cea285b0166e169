"""The clash report: `check`, what it returns, and its files."""

from octcollide.analysis.checking import check
from octcollide.analysis.comparison import Comparison
from octcollide.analysis.findings import Finding, Findings, Interval
from octcollide.analysis.report import Report, load_report
from octcollide.analysis.rules.rule import Rule

__all__ = [
    "Comparison",
    "Finding",
    "Findings",
    "Interval",
    "Report",
    "Rule",
    "check",
    "load_report",
]
