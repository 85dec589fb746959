"""Discord, through discord.py."""

from bot.platforms import PlatformInfo, register

register(
    PlatformInfo(
        name="discord",
        title="Discord",
        package=__name__,
        id_pattern="[0-9]+",
        workspace_pattern="[0-9]+",
        id_example="80351110224678912",
        owner="application",
        tokens=("DISCORD_TOKEN",),
        message_link=r"https://(\w+\.)?discord(app)?\.com/channels/",
        anyone_can_add=True,
    )
)
