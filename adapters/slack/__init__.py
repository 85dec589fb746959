"""Slack, through Bolt."""

from bot.platforms import PlatformInfo, register

register(
    PlatformInfo(
        name="slack",
        title="Slack",
        package=__name__,
        id_pattern="[A-Z][A-Z0-9_]*",
        workspace_pattern="[TE][A-Z0-9]+",
        id_example="U012AB3CD",
        tokens=("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"),
        other_secrets=("SLACK_SIGNING_SECRET",),
        message_link=r"https://[\w.-]+\.slack\.com/archives/",
        calls_a_minute={"edit": 50, "read": 50, "delete": 50},
    )
)
