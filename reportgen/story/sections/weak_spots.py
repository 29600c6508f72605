"""Where does it fail?"""

from reportgen.story.affected import about_a_spot, who_meets
from reportgen.story.blocks import Block, Paragraph, Section, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message


def weak_spots(facts: Facts) -> Section | None:
    search = facts.results.weak_spots
    if search is None:
        return None
    if not search.columns:
        return Section("weak_spots", Message("spots_nothing_to_search"), [paragraph(Message("spots_never_searched"))])
    in_pairs = "spots_searched" if search.paired_columns == search.columns else "spots_searched_some_pairs"
    blocks: list[Block | None] = [
        paragraph(
            Message(in_pairs, columns=search.columns, paired=search.paired_columns),
            Message("spots_never_searched"),
            Message("spots_are_rounded"),
        )
    ]
    for spot in search.spots:
        title, *body = filter(None, about_a_spot(spot, facts))
        blocks.append(Paragraph(body, opening=title))
    if misses := search.misses:
        who = who_meets(misses.condition)
        fact = Message("most_misses", who=who, number=misses.positives, missed=misses.missed, share=misses.share_of_all)
        blocks.append(paragraph(fact, Message("most_misses_are_no_fault")))
    return Section(
        "weak_spots", Message("spots_found" if search.spots else "spots_none", number=len(search.spots)), blocks
    )
