"""The report that a check returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn, Self

from octcollide.analysis import comparison
from octcollide.analysis.doubts import stated_warnings
from octcollide.analysis.findings import Findings
from octcollide.analysis.formats import files, summary, text_format
from octcollide.analysis.records import OVERLAP, Records, Setup

if TYPE_CHECKING:
    import os

    from matplotlib.figure import Figure

    from octcollide._base.lengths import Tolerance
    from octcollide._base.sources import Axis
    from octcollide.analysis.background import Background
    from octcollide.analysis.comparison import Comparison
    from octcollide.analysis.rules.rule import Rule
    from octcollide.scene.motion import Motion
    from octcollide.scene.snapshot import Snapshot
    from octcollide.view import View


class Report(Findings):
    """All that `check` found, by kind and then deepest or closest first.

    It is a sequence of `Finding` with a column for each field, as `Findings` is. Printed, or shown
    in a notebook, it is a summary. Two reports are equal if all their findings and settings are.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> report = oc.check(cube.at(oc.transform([2.5, 0, 0])), cube, clearance=1)
    >>> report.ok, len(report.clashes), report[0].kind, report[0].distance
    (False, 0, 'near', 0.5)
    >>> report.tolerance, report.clearance, report.pose_count, report.strict, report.continuous
    (None, 1.0, None, False, False)
    >>> report.rules
    ()
    """

    # The parts that were checked, which `a` and `b` of the records index. Files and pickles do not
    # hold them.
    _snapshot: Snapshot[str] | None = None
    _motion: Motion | None = None
    _background: Background | None = None

    @classmethod
    def _of(
        cls,
        records: Records,
        setup: Setup,
        snapshot: Snapshot[str] | None = None,
        motion: Motion | None = None,
        background: Background | None = None,
    ) -> Self:
        self = super()._of(records, setup)
        self._snapshot = snapshot
        self._motion = motion
        self._background = background
        return self

    @property
    def ok(self) -> bool:
        """Whether there is no clash and, if a clearance was asked for, no finding at all.

        A `strict` report must also have no warning, and a `continuous` one no finding of parts that
        move against each other.
        """
        return self._setup.passes(self._records)

    @property
    def warnings(self) -> tuple[str, ...]:
        """A sentence for each kind of thing that the check did not look at or could not be sure of.

        Examples
        --------
        >>> import octcollide as oc
        >>> sheet = oc.Mesh([[0, 0, 2], [1, 0, 2], [0, 1, 2]])
        >>> report = oc.check(sheet, oc.Mesh(*oc.shapes.box(0, 2)), strict=True)
        >>> report.warnings, report.strict, report.ok
        (('Treated as a mere surface, with no inside: a.',), True, False)
        """
        return stated_warnings(self._setup)

    @property
    def strict(self) -> bool:
        """Whether a warning fails the report."""
        return self._setup.strict

    @property
    def continuous(self) -> bool:
        """Whether the motion between poses was checked too."""
        return self._setup.continuous

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules of the check, with any scene object in them given by its name."""
        return self._setup.rules

    @property
    def clashes(self) -> Findings:
        """The findings of the kinds duplicate, contained and overlap."""
        return self[: int((self._records["kind"] <= OVERLAP).sum())]

    @property
    def tolerance(self) -> Tolerance:
        """What was asked for: None, "auto", or a length in `units`."""
        return self._setup.tolerance

    @property
    def clearance(self) -> float:
        """What was asked for, in `units`."""
        return self._setup.clearance

    @property
    def pose_count(self) -> int | None:
        """How many poses were checked, or None if nothing moves."""
        return self._setup.pose_count

    def compare(self, earlier: Report) -> Comparison:
        """Tell what has changed since an earlier report, matching parts by ids or names.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> before = oc.check(cube.at(oc.transform([1.75, 0, 0])), cube)
        >>> changes = oc.check(cube.at(oc.transform([1.5, 0, 0])), cube).compare(before)
        >>> changes.ok, changes.worse.depth
        (False, array([0.5]))
        """
        if not isinstance(earlier, Report):
            raise TypeError(
                f"earlier is of type {type(earlier).__name__}; it must be a Report, from check() "
                "or load_report(path)."
            )
        return comparison.compare(self, earlier)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a ``.csv``, ``.json``, ``.html`` or ``.bcf`` file, whole or not at all.

        `load_report` reads the JSON back.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "report.csv")
        ...     oc.check(cube.at(oc.transform([1.5, 0, 0])), cube).save(path)
        ...     path.read_text().splitlines()[1].split(",")[:5]
        ['"a"', '"b"', '-1', '"overlap"', '0.5']
        """
        files.save(self, path)

    def show(self, *, up: Axis | None = None, pose: float | None = None) -> View:
        """Draw the parts at fault in colour, the rest as ghosts, and a dot at each contact.

        The arguments are those of `octcollide.show`. A report from a file has no meshes to draw.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> oc.check(cube.at(oc.transform([1.5, 0, 0])), cube).show()
        <View of 2 parts: display it in a notebook, or save it as .html or .png>
        """
        from octcollide.view import show

        return show(self, up=up, pose=pose)

    def plot(self) -> Figure:
        """Chart each moving pair's gap over the poses, with depths below zero, in Matplotlib.

        Only pairs with a finding are charted, so ask for a `clearance`. A continuous report's
        findings between poses are marked at their `time`.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> path = cube.at(oc.transform([[2.5, 0, 0], [1.75, 0, 0]]))
        >>> oc.check(path, cube, clearance=1).plot().axes[0].lines[0].get_ydata()
        array([ 0.5 , -0.25])
        """
        from octcollide.view.chart import plot

        return plot(self)

    def __bool__(self) -> NoReturn:
        raise TypeError("Report has no truth value: use .ok, or len() to count the findings.")

    def _faults(self) -> Records:
        """Give the findings that keep it from passing."""
        return self._records[self._setup.fails(self._records)]

    def _summary(self) -> text_format.Summary:
        return summary.of_report(self._records, self._setup)


def load_report(path: str | os.PathLike[str]) -> Report:
    """Read a report that was saved as JSON, by this release or an earlier one.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> report = oc.check(cube.at(oc.transform([1.5, 0, 0])), cube)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report.save(pathlib.Path(folder, "report.json"))
    ...     oc.load_report(pathlib.Path(folder, "report.json")) == report
    True
    """
    return Report._of(*files.load(path))
