"""Each segment's share flagged, and not flagged, against the highest of its column."""

import math

from msgspec.structs import replace

from reportgen.evaluation.parts import Segment
from reportgen.stats.estimate import Estimate


def with_selection_ratios(segments: list[Segment]) -> list[Segment]:
    """From the shares as they are published, so a ratio tells no more than they do."""
    found = []
    for segment in segments:
        others = [each for each in segments if each.column == segment.column and each is not segment]
        flagged = [each.metrics["share_flagged"] for each in (segment, *others)]
        sides = {"flagged_ratio": flagged, "unflagged_ratio": [share.rescaled(-1, 1) for share in flagged]}
        found.append(
            replace(
                segment, metrics=segment.metrics | {name: _to_the_highest(*shares) for name, shares in sides.items()}
            )
        )
    return found


def _to_the_highest(own: Estimate, *others: Estimate) -> Estimate:
    """The range joins the two shares' own, on the log scale (Zou and Donner 2008), and ends at 1."""
    highest = max((each for each in others if each.value is not None), key=lambda each: each.number, default=None)
    if own.value is None or highest is None or max(own.value, highest.number) <= 0:
        return Estimate(reason=own.reason or "too-few")
    value = own.value / max(own.value, highest.number)
    if own.low is None or highest.low is None:
        return Estimate(value)
    (low, high), (other_low, other_high) = own.bounds, highest.bounds
    if min(low, other_low, own.value, highest.number) <= 0:
        return Estimate(value, min(low / other_high, 1), min(high / other_low, 1) if other_low > 0 else 1)
    below = math.hypot(math.log(own.value / low), math.log(other_high / highest.number))
    above = math.hypot(math.log(high / own.value), math.log(highest.number / other_low))
    return Estimate(value, *(min(own.value / highest.number * math.exp(reach), 1) for reach in (-below, above)))  # type: ignore[arg-type]
