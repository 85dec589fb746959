"""The tags of a forum post that Greenroom opens."""

import discord

from adapters.chat.platform import CannotPostError


def tags_for_post(forum: discord.ForumChannel) -> list[discord.ForumTag]:
    """If the forum requires a tag: the one named Greenroom, or else the first that we may use."""
    if not forum.flags.require_tag:
        return []
    is_moderator = forum.permissions_for(forum.guild.me).manage_threads
    usable = [tag for tag in forum.available_tags if is_moderator or not tag.moderated]
    if not usable:
        raise CannotPostError(
            "This forum requires a tag, and only moderators may apply its tags. "
            "Add one that anyone may apply."
        )
    return [min(usable, key=lambda tag: tag.name.casefold() != "greenroom")]
