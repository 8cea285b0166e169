"""What there is to say about a report: the verdict, the worst findings, and what to know."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from octcollide._base.wording import counted, joined, some_of
from octcollide.analysis.doubts import stated_warnings
from octcollide.analysis.formats import tables
from octcollide.analysis.formats.text_format import Block, Caution, Summary
from octcollide.analysis.records import (
    KINDS,
    OVERLAP,
    TOUCH,
    Records,
    Setup,
    is_between_poses,
    worst_of_each_pair,
)
from octcollide.scene.snapshot import STILL

# Records here are sorted worst first. Counts are of pairs, each by its worst finding.
Group: TypeAlias = tuple[Records, Setup]


def of_report(records: Records, setup: Setup) -> Summary:
    failing = records[setup.fails(records)]
    pairs = worst_of_each_pair(records, setup)
    blocks = [
        *_warnings(setup),
        _tally(pairs),
        _first_failing_pose(failing, setup),
        *_listing(failing, setup),
        _limits(records, setup),
        *_rules(setup),
        _deepest_forgiven(records, setup),
        _forgiveness(records, setup),
        _unconverged(records, setup),
    ]
    return Summary(_verdict(pairs, setup), [block for block in blocks if block])


def of_findings(records: Records, setup: Setup) -> Summary:
    verdict = f"{counted(len(records), 'finding')}." if len(records) else "No findings."
    return Summary(verdict, _listing(records, setup))


def of_changes(ok: bool, *, new: Group, worse: Group, unchanged: Group, resolved: Group) -> Summary:
    """Like a report's summary, this leaves out the findings that fail nothing."""
    groups = {"new": new, "worse": worse, "unchanged": unchanged, "resolved": resolved}
    failing = {key: (rows[setup.fails(rows)], setup) for key, (rows, setup) in groups.items()}
    counts = {key: len(records) for key, (records, _) in failing.items()}
    outcome = "Passed" if ok else "Failed"
    tally = ", ".join(f"{count:,} {key}" for key, count in counts.items())
    later, earlier = new[1], resolved[1]
    blocks: list[Block] = [*_warnings(later)]
    for key in "new", "worse", "resolved":
        if counts[key]:
            blocks += [f"{key.capitalize()}:", *_listing(*failing[key])]
    present = np.concatenate([failing[key][0] for key in ("new", "worse", "unchanged")])
    notes = [
        _changed_options(later, earlier),
        _changed_rules(later, earlier),
        _missing_parts(later, earlier),
        _unconverged(present, later),
        _unmeasured_steps(*failing["unchanged"]),
        _older_release(later, earlier),
    ]
    blocks += filter(None, notes)
    strictly = _strictly(later, len(later.parts_gone_since(earlier)))
    return Summary(f"{outcome} against the earlier report: {tally}.{strictly}", blocks)


def _warnings(setup: Setup) -> list[str]:
    return [Caution(f"Warning: {sentence}") for sentence in stated_warnings(setup)]


def _strictly(setup: Setup, parts_gone: int = 0) -> str:
    """Give the verdict's second sentence, if being strict fails the check."""
    causes = [counted(len(setup.warnings), "warning")] if setup.warnings else []
    causes += [counted(parts_gone, "part that is gone", "parts that are gone")] * bool(parts_gone)
    return f" A strict check fails on {joined(causes)}." if setup.strict and causes else ""


def _unmeasured_steps(unchanged: Records, setup: Setup) -> str:
    moving = unchanged[unchanged["must_stay_apart"] & (unchanged["kind"] <= OVERLAP)]
    if not (pairs := len(worst_of_each_pair(moving, setup))):
        return ""
    return (
        f"Depths are compared at the poses alone: {counted(pairs, 'pair')} with an unchanged clash "
        "may go deeper in the step before or after it."
    )


def _older_release(later: Setup, earlier: Setup) -> str:
    if earlier.warnings is not None or later.warnings is None:
        return ""
    return (
        "The earlier report is from octcollide 0.1.0. Names and depths may have been corrected "
        "since, so a change here need not be one in the parts."
    )


def _changed_rules(later: Setup, earlier: Setup) -> str:
    if later.rules == earlier.rules:
        return ""
    return (
        f"The rules differ: the earlier report had {len(earlier.rules):,}, and this has "
        f"{len(later.rules):,}. That alone can change the findings."
    )


def _changed_options(later: Setup, earlier: Setup) -> str:
    then, now = _options(earlier, later), _options(later, later)
    if then == now:
        return ""
    return f"The earlier report had {then}, and this has {now}. That alone can change the findings."


def _options(setup: Setup, reader: Setup) -> str:
    """Tell a setup's tolerance and clearance in the units of `reader`."""
    scale, units = setup.scale_to(reader), reader.units

    def told(value: float | str) -> str:
        return f'"{value}"' if isinstance(value, str) else tables.length(value * scale, units, 6)

    tolerance = "the default tolerance"
    if setup.tolerance is not None:
        tolerance = f"a tolerance of {told(setup.tolerance)}"
    extras = [f"a clearance of {told(setup.clearance)}"] * bool(setup.clearance)
    extras += [f"a self-clearance of {told(setup.self_clearance)}"] * bool(setup.self_clearance)
    extras += ["continuous motion"] * setup.continuous
    return f"{tolerance} with {joined(extras)}" if extras else tolerance


def _missing_parts(later: Setup, earlier: Setup) -> str:
    missing = [earlier.labels[name] for name in later.parts_gone_since(earlier)]
    if not missing:
        return ""
    return (
        f"Gone or renamed, so that any findings count as resolved: {len(missing):,} of the earlier "
        f"{counted(len(earlier.names), 'part')} ({some_of(missing)})."
    )


def _verdict(pairs: Records, setup: Setup) -> str:
    clashes = np.count_nonzero(pairs["kind"] <= OVERLAP)
    too_close = pairs[setup.fails(pairs) & (pairs["kind"] > OVERLAP)]
    found = f"{counted(clashes, 'clash', 'clashes') if clashes else 'no clashes'} {_scope(setup)}"
    if len(too_close):
        subject = counted(len(too_close), "more pair" if clashes else "pair")
        found += f", {'and' if clashes else 'but'} {subject} {_how_close(too_close, setup)}"
    elif setup.clearance > 0 and not clashes:
        limit = tables.length(setup.clearance, setup.units, 6)
        found += f", and {'no obstacle' if setup.robot_parts else 'nothing'} closer than {limit}"
        if any(rule.clearance is not None for rule in setup.rules):
            found += " but as the rules allow"
    return f"{'Passed' if setup.passes(pairs) else 'Failed'}: {found}.{_strictly(setup)}"


def _how_close(pairs: Records, setup: Setup) -> str:
    clearances = setup.clearances(pairs)
    limits = np.unique(clearances[clearances > 0]).tolist()
    if not limits:
        return "touching in motion"
    told = " or ".join(tables.length(each, setup.units, 6) for each in limits)
    closer = f"closer than {told if len(limits) <= 3 else 'their clearances'}"
    # A tolerance that is over the clearance makes a touch of a gap that is not under it.
    return f"touching or {closer}" if (pairs["distance"] >= clearances).any() else closer


def _scope(setup: Setup) -> str:
    total, first = len(setup.names), setup.other_start
    if first is None:
        parts = f"{'among' if total > 1 else 'in'} {counted(total, 'part')}"
    else:
        parts = f"between {counted(first, 'part')} and {counted(total - first, 'other')}"
    poses = "" if setup.pose_count is None else f" over {counted(setup.pose_count, 'pose')}"
    has_steps = setup.continuous and (setup.pose_count or 0) > 1
    return parts + poses + " and the motion between them" * has_steps


def _tally(pairs: Records) -> str:
    counts = np.bincount(pairs["kind"], minlength=len(KINDS)).tolist()
    words = "duplicate", "contained", "overlapping", "touching", "near"
    told = [f"{count:,} {word}" for count, word in zip(counts, words, strict=True) if count]
    return f"Pairs found: {joined(told)}." if told else ""


def _first_failing_pose(failing: Records, setup: Setup) -> str:
    moving = failing[failing["pose"] != STILL]
    if not len(moving):
        return ""
    clashes = moving[moving["kind"] <= OVERLAP]
    events = clashes if len(clashes) else moving
    first = events[np.lexsort((events["time"], events["pose"]))[0]]
    is_step = (events["time"] > events["pose"]) | is_between_poses(events)
    poses, steps = (len(np.unique(events["pose"][rows])) for rows in (~is_step, is_step))
    when = [f"at {counted(poses, 'pose')}"] * bool(poses)
    when += [f"in {counted(steps, 'step')}"] * bool(steps)
    return (
        f"Moving parts {'clash' if len(clashes) else 'are too close'} {joined(when)}, starting at "
        f"pose {tables.moment(first)} with {' and '.join(setup.pair_labels(first))}."
    )


def _listing(records: Records, setup: Setup) -> list[Block]:
    if not len(records):
        return []
    table, left_out = tables.grouped(records, setup)
    notes = []
    if "pairs" in table.headings:
        notes.append("Pairs of the same two meshes share a line, which shows the worst.")
    if "poses" in table.headings:
        notes.append("Kind and size are those at a pair's worst pose.")
    if left_out:
        notes.append(f"Not shown: {counted(left_out, 'pair')}.")
    return [table, " ".join(notes)] if notes else [table]


def _rules(setup: Setup) -> list[Block]:
    if not setup.rules:
        return []
    table, left_out = tables.of_rules(setup)
    if not left_out:
        return ["The rules override that for their pairs:", table]
    ignored, forgiven, *_ = map(sum, zip(*setup.effects, strict=True))
    total = (
        f"Not shown: {counted(left_out, 'rule')}, which a JSON report lists. In all, the rules "
        f"forgave {counted(forgiven, 'pair')} and left out {ignored:,}."
    )
    return ["The rules override that for their pairs:", table, total]


def _limits(records: Records, setup: Setup) -> str:
    total, first = len(setup.names), setup.other_start
    if total < 2 or first in (0, total):
        return ""
    if setup.tolerance is None:
        sentences = ["The tolerance covers rounding only."]
    elif isinstance(setup.tolerance, str):
        sentences = ["The tolerance covers rounding and the facets of curved surfaces."]
    else:
        sentences = [f"The tolerance is {tables.length(setup.tolerance, setup.units, 6)}."]
    has_lengths = any(rule.tolerance not in (None, "auto") for rule in setup.rules)
    rounding = records["tolerance"].max(initial=0)  # Findings between poses have none.
    if rounding > 0 and not isinstance(setup.tolerance, float) and not has_lengths:
        most = tables.length(rounding, setup.units)
        sentences.append(f"Rounding is at most {most} for the pairs found.")
    if setup.clearance > 0:
        sentences.append(f"The clearance is {tables.length(setup.clearance, setup.units, 6)}.")
    if setup.self_clearance > 0:
        own = tables.length(setup.self_clearance, setup.units, 6)
        sentences.append(f"The robot's own parts need a clearance of {own}.")
    if not setup.continuous and (setup.pose_count or 0) > 1:
        sentences.append("The motion between poses was not checked.")
    if setup.units is None:
        sentences.append("The parts state no unit of length.")
    elif "*" in setup.units:
        sentences.append(f"Lengths are in units of {setup.units.replace(' * ', ' ')}.")
    if setup.ignored:
        sentences.append(f"Ignored as asked: {counted(setup.ignored, 'pair')} of neighbours.")
    return " ".join(sentences)


def _deepest_forgiven(records: Records, setup: Setup) -> str:
    forgiven = records[
        (records["kind"] == TOUCH) & (records["depth"] > 0) & ~records["must_stay_apart"]
    ]
    if not len(forgiven):
        return ""
    depth = tables.length(forgiven[0]["depth"], setup.units)
    parts = " and ".join(setup.pair_labels(forgiven[0]))
    return f"The deepest overlap that was forgiven is {depth}, between {parts}."


def _forgiveness(records: Records, setup: Setup) -> str:
    """A pair counts only if "auto" would clear it at every pose."""
    if setup.tolerance == "auto":
        return ""
    clashes = records[(records["kind"] <= OVERLAP) & ~records["must_stay_apart"]]
    pairs = worst_of_each_pair(clashes, setup)
    overlaps = setup.pair_keys(pairs[pairs["kind"] == OVERLAP])
    if not len(overlaps):
        return ""
    lasting = setup.pair_keys(clashes[~(clashes["forgivable"] & clashes["converged"])])
    forgiven = np.count_nonzero(~np.isin(overlaps, lasting))
    if not forgiven:
        return 'A tolerance of "auto", for the facets of curved surfaces, would forgive no overlap.'
    share = f"{forgiven:,} of the {len(overlaps):,} overlaps"
    if forgiven == len(overlaps):
        share = {1: "the overlap", 2: "both overlaps"}.get(
            len(overlaps), f"all {forgiven:,} overlaps"
        )
    return f'A tolerance of "auto" would forgive {share} as the facets of curved surfaces.'


def _unconverged(records: Records, setup: Setup) -> str:
    cut_short = worst_of_each_pair(
        records[~records["converged"] & ~is_between_poses(records)], setup
    )
    if not len(cut_short):
        return ""
    told = (
        f"The search for depth was cut short for {counted(len(cut_short), 'pair')}, which may be "
        "deeper."
    )
    if (cut_short["kind"] == OVERLAP).any():
        told += " A pair that is not proved to be within the tolerance fails as an overlap."
    return told
