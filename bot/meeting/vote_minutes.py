"""A council's minutes, which code writes from its vote."""

from collections.abc import Callable

from bot.meeting.state import State
from bot.meeting.values import Position, Vote
from bot.translation import Translator


def vote_text(state: State, vote: Vote, link: Callable[[int], str | None], tr: Translator) -> str:
    """The answer, how many hold it, who changed their mind, and the dissent, as Markdown."""
    if not vote.positions:
        return tr("No member gave an answer.")

    def holders(position: Position) -> str:
        links = ((state.turns[turn].speaker, link(state.number(turn))) for turn in position.turns)
        return ", ".join(f"[{name}]({url})" if url else name for name, url in links)

    winner, *others = (each for each in vote.positions if each.turns)
    count, members = len(winner.turns), len(state.space.roles)
    held = tr(
        "Held by {count} of {members}: {who}.", count=count, members=members, who=holders(winner)
    )
    if vote.ungrouped:
        held += " " + tr(
            "The answers could not be compared by meaning, so each wording counts on its own."
        )
    elif others and len(others[0].turns) == count:
        held += " " + tr("That is a tie, so the dissent counts as much.")
    elif 2 * count <= members:
        held += " " + tr("That is no majority.")
    sections = {
        tr("**Changed their mind**"): [] if vote.ungrouped else _changes(state, vote, tr),
        tr("**Dissent**"): [f"{holders(each)}: {each.answer}" for each in others],
    }
    lists = ("\n- ".join([heading, *lines]) for heading, lines in sections.items() if lines)
    return "\n\n".join([tr("**Answer:** {answer}", answer=winner.answer), held, *lists])


def _changes(state: State, vote: Vote, tr: Translator) -> list[str]:
    first = {state.turns[turn].speaker: each for each in vote.positions for turn in each.earlier}
    last = {state.turns[turn].speaker: each for each in vote.positions for turn in each.turns}
    return [
        tr("{name}, who first said: {answer}", name=name, answer=first[name].answer)
        for name in state.space.cast
        if name in first and first[name] != last[name]
    ]
