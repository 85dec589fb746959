"""The fewest permissions with which everything works."""

# In Discord's own words, with each one's bit.
PERMISSIONS = {
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Read Message History": 1 << 16,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
    "Attach Files": 1 << 15,
    "Manage Webhooks": 1 << 29,
}
OPTIONAL = ("Attach Files", "Manage Webhooks")
INVITE = (
    "https://discord.com/oauth2/authorize?client_id=APPLICATION_ID"
    f"&scope=bot+applications.commands&permissions={sum(PERMISSIONS.values())}"
)


def lacking(granted: int, in_thread: bool) -> str | None:
    """A sentence that names the permissions that a meeting here lacks, or None."""
    needed = ["View Channel", "Read Message History", "Send Messages in Threads"]
    needed += [] if in_thread else ["Send Messages", "Create Public Threads"]
    if missing := [name for name in needed if not granted & PERMISSIONS[name]]:
        return f"To hold a meeting here, Greenroom needs the permission {' and '.join(missing)}."
    return None
