"""What `greenroom init` writes and says for Slack."""

import json
from pathlib import Path

from adapters.slack.manifest import manifest
from bot.errors import UserError

MANIFEST = "slack-manifest.json"

SOCKET_MODE = """Under Basic Information > App-Level Tokens, make a token with the scope
     connections:write. Put it in .env as SLACK_APP_TOKEN."""
HTTP = """Put the Signing Secret from Basic Information in .env as SLACK_SIGNING_SECRET, and set
     GREENROOM_HTTP_PORT to the port behind your public address."""
STEPS = """\
  1. At https://api.slack.com/apps choose Create New App > From a manifest, and paste in
     {manifest}.
  2. Install it to your workspace. Put its Bot User OAuth Token in .env as SLACK_BOT_TOKEN.
  3. {transport}
  4. In a channel, type /invite @Greenroom."""


def instructions(folder: Path, url: str | None) -> tuple[str, dict[str, str]]:
    """The steps, and the files to write."""
    if url and not url.startswith("https://"):
        raise UserError("Slack needs --url to start with https://.")
    steps = STEPS.format(manifest=folder / MANIFEST, transport=HTTP if url else SOCKET_MODE)
    return steps, {MANIFEST: json.dumps(manifest(url), indent=2) + "\n"}
