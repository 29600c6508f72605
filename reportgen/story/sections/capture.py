"""How far down the list should we go?"""

from reportgen.evaluation.decisions import CutOff
from reportgen.evaluation.parts import Depth
from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message
from reportgen.story.tables import Row, Table, column, number

HEADLINE_DEPTH = 0.2
DEEPEST_ON_PAPER = 0.5
MOST = 0.9
# With fewer distinct scores, a cut is likely to fall among ties.
FEW_SCORES = 50


def capture(facts: Facts) -> Section | None:
    two = facts.two
    if two is None or not two.depths:
        return None
    advised = _advised_depth(facts)
    wanted = facts.test["share_flagged"].number if advised else HEADLINE_DEPTH
    top = min(two.depths[:-1], key=lambda depth: abs(depth.share - wanted))
    most = min(two.cut_offs, key=lambda cut: abs(cut.target - MOST))
    ties = two.distinct_scores < min(FEW_SCORES, facts.test["rows"].number)
    in_money = Message("capture_in_money", share=top.share, value=top.value_recall)
    if top.value_recall_by_value is not None:
        in_money = Message("capture_by_value", value=top.value_recall, by_value=top.value_recall_by_value)
    key = "capture_heading_in_test" if facts.projected else "capture_heading"
    return Section(
        "capture",
        advised or Message(key, share=top.share, recall=top.recall),
        [
            paragraph(
                Message("capture_top_by_score" if facts.by_value else "capture_top", share=top.share, recall=top.recall)
                if advised
                else None,
                Message("capture_beside", share=top.share, best=top.best_recall),
                in_money if top.value_recall is not None else None,
                _to_reach(most),
                Message("capture_ties") if ties else None,
            ),
            charts(facts.evaluation, "capture"),
            _depths(two.depths, None if advised else top),
            _cut_offs(two.cut_offs),
            charts(facts.evaluation, "lift", title=Message("lift_title"), on_paper=False),
        ],
    )


def _advised_depth(facts: Facts) -> Message | None:
    """Page one's, where nothing deeper or better is advised."""
    if not facts.verdict.recommends or facts.fills_up or facts.better_rule:
        return None
    reach = {"share": facts.shown["share_flagged"], "recall": facts.shown["recall"]}
    return Message("capture_heading_by_value" if facts.by_value else "capture_heading_of_rule", **reach)


def _to_reach(cut: CutOff) -> Message:
    values = cut.values
    if not values["unflagged"]:
        return Message("capture_needs_all", target=cut.target)
    return Message("capture_to_reach", target=cut.target, share=values["share_flagged"], missed=values["fn"])


def _depths(depths: list[Depth], chosen: Depth | None) -> Table:
    forms = {"cases": "count", "positives": "count", "recall": "percent", "best_recall": "percent"}
    forms |= {
        name: "percent" for name in ("value_recall", "value_recall_by_value") if getattr(depths[0], name) is not None
    }
    forms |= {"precision": "percent", "lift": "times"}
    rows = [
        Row(
            Message("depth_all") if depth is depths[-1] else Message("depth_top", share=depth.share),
            [number(getattr(depth, name), form) for name, form in forms.items()],
            chosen=depth is chosen,
            on_paper=depth.share <= DEEPEST_ON_PAPER,
        )
        for depth in depths
    ]
    return Table(Message("table_depths"), [column("list"), *(column(f"depth_{name}") for name in forms)], rows)


def _cut_offs(cuts: list[CutOff]) -> Table:
    forms = {"flagged": "count", "share_flagged": "percent", "precision": "percent", "fn": "count"}
    rows = [
        Row(
            Message("cut_off_target", share=cut.target),
            [number(cut.threshold, "exact"), *(number(cut.values[name], form) for name, form in forms.items())],
        )
        for cut in cuts
    ]
    titles = ["to_reach", "threshold", "flagged", "share_of_list", "depth_precision"]
    return Table(Message("table_cut_offs"), [*map(column, titles), column("missed", 24)], rows, titled=True)
