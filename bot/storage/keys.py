"""Every key that we keep in Redis. They share one hash tag."""

PREFIX = "{greenroom}"

FORMAT = f"{PREFIX}:format"  # string: the newest format that anything is stored in
TASKS = f"{PREFIX}:tasks"  # hash: task id -> the task
CHANNELS = f"{PREFIX}:channels"  # hash: channel -> the name of its default space
THREADS = f"{PREFIX}:threads"  # hash: thread, alert or group of alerts -> its latest conversation
WORKSPACES = f"{PREFIX}:workspaces"  # hash: platform -> the workspaces that it serves by default
FROZEN = f"{PREFIX}:frozen"  # string: who froze all writes
ENDED = f"{PREFIX}:ended"  # sorted set: conversations that may expire, by their last entry
AUDITS = f"{PREFIX}:audits"  # sorted set: removed conversations whose audit is kept, likewise
RETIRED = f"{PREFIX}:retired"  # set: tasks whose default conversation was removed
UNFILED = f"{PREFIX}:unfiled"  # sorted set: conversations that the archive is behind on, by time
MINUTES = f"{PREFIX}:minutes"  # sorted set: conversations whose minutes are filed, by their time
LIVE = f"{PREFIX}:live"  # hash: a conversation in chat that is not settled -> its channel
TIMERS = f"{PREFIX}:timers"  # sorted set: conversations that wait, by their next deadline
OWNERS = f"{PREFIX}:owners"  # hash: platform -> the workspace or application that this Redis is for
FIGURES = (
    f"{PREFIX}:figures"  # hash: conversation -> what `stats` needs of it; it can be made again
)
UPGRADING = f"{PREFIX}:upgrading"  # string: format 1's conversations are being listed as unfiled
RESTORING = f"{PREFIX}:restoring"  # string: a restore has begun, and has not ended
ACTIONS = f"{PREFIX}:actions"  # hash: a conversation with open actions -> its channel


def log(conversation: str) -> str:
    """Stream: the conversation's entries, with ids 0-1, 0-2 and so on."""
    return f"{PREFIX}:log:{conversation}"


def threads(conversation: str) -> str:
    """Set: the fields of `THREADS` that have led to the conversation."""
    return f"{PREFIX}:threads:{conversation}"


def audit(conversation: str) -> str:
    """String: the audit's rows, once the log is gone."""
    return f"{PREFIX}:audit:{conversation}"


def minutes(conversation: str) -> str:
    """String: the conversation's latest minutes and open actions. It may outlive the log."""
    return f"{PREFIX}:minutes:{conversation}"


def keywords(audience: str) -> str:
    """Hash: a keyword -> the latest conversations in a channel whose minutes have it."""
    return f"{PREFIX}:keywords:{audience}"


def oauth(name: str) -> str:
    """String: tokens or a client's registration, for an MCP server. It always expires."""
    return f"{PREFIX}:oauth:{name}"


def conversations(task: str) -> str:
    """List: a task's conversations, oldest first."""
    return f"{PREFIX}:conversations:{task}"


def variables(task: str) -> str:
    """Hash: a variable -> its latest change."""
    return f"{PREFIX}:variables:{task}"


def changes(task: str) -> str:
    """List: the latest changes to a task's variables, oldest first."""
    return f"{PREFIX}:changes:{task}"


def memory(task: str) -> str:
    """Hash: a note's id -> what an agent of the task remembers."""
    return f"{PREFIX}:memory:{task}"


def spaces(channel: str) -> str:
    """Hash: the name of a space that is saved in the channel -> its latest version."""
    return f"{PREFIX}:spaces:{channel}"


def space_versions(channel: str, name: str) -> str:
    """List: a saved space's versions, oldest first."""
    return f"{PREFIX}:space-versions:{channel}:{name}"


def space_draft(draft: str) -> str:
    """Hash, expiring: a space that is not saved yet, its revision, and the id of its card."""
    return f"{PREFIX}:space-draft:{draft}"


def due(queue: str) -> str:
    """Set: the conversations with entries that this queue has not dealt with."""
    return f"{PREFIX}:due:{queue}"


def lease(queue: str, conversation: str) -> str:
    """String, expiring: held by the one process that does this queue's work on a conversation."""
    return f"{PREFIX}:lease:{queue}:{conversation}"


def docket(queue: str) -> str:
    """The prefix of the keys that format 1's queue library, Docket, has left."""
    return f"{PREFIX}:queue:{queue}"


def wake(queue: str) -> str:
    """List: conversations that have just become due, each for one process to take."""
    return f"{PREFIX}:wake:{queue}"


def backup(part: str) -> str:
    """The prefix of the expiring keys that a running backup uses."""
    return f"{PREFIX}:backup:{part}"


def delivery(conversation: str) -> str:
    """String: how far the conversation has been posted, and the ids of its cards."""
    return f"{PREFIX}:delivery:{conversation}"


def files(conversation: str) -> str:
    """Hash: a file's name -> its content in base64."""
    return f"{PREFIX}:files:{conversation}"


def posted(conversation: str) -> str:
    """Hash: a chat message's id -> the number of the turn that it shows."""
    return f"{PREFIX}:posted:{conversation}"


def spend(period: str) -> str:
    """Hash: an account -> its balance in a day, a month or an experiment."""
    return f"{PREFIX}:spend:{period}"


def knowledge(part: str) -> str:
    """The prefix of the knowledge bases' keys, which `bot.knowledge` lays out."""
    return f"{PREFIX}:knowledge:{part}"


def experiments(part: str) -> str:
    """The prefix of the experiments' keys, which `bot.experiments` lays out."""
    return f"{PREFIX}:experiments:{part}"


def schedules(part: str) -> str:
    """The prefix of the schedules' keys, which `bot.schedules` lays out."""
    return f"{PREFIX}:schedules:{part}"


def note(name: str) -> str:
    """Expiring: something that processes tell each other for a while."""
    return f"{PREFIX}:note:{name}"
