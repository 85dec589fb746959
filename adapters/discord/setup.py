"""What `greenroom init` says for Discord."""

from pathlib import Path

from adapters.discord.permissions import INVITE, PERMISSIONS

STEPS = f"""\
  1. At https://discord.com/developers/applications choose New Application.
  2. On its Bot page turn on Message Content Intent. Choose Reset Token, and put the token in
     .env as DISCORD_TOKEN. Turn off Public Bot there, after setting Install Link to None on
     the Installation page.
  3. Open this link, with the Application ID from General Information:
     {INVITE}
     It asks for: {", ".join(PERMISSIONS)}."""


def instructions(folder: Path, url: str | None) -> tuple[str, dict[str, str]]:
    """The steps, and the files to write."""
    return STEPS, {}
