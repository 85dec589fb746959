"""Every `/greenroom` command."""

from functools import partial

from adapters.chat.commands import (
    channel,
    experiments,
    freeze,
    knowledge,
    lookups,
    records,
    saved_spaces,
    schedules,
    task_data,
    usage,
)
from adapters.chat.commands.command import ChatCommand

COMMANDS = {
    "use": ChatCommand("Choose this channel's kind of meeting", channel.use, "SPACE"),
    "spaces": ChatCommand("List the kinds of meeting", channel.list_spaces),
    "space": ChatCommand(
        "Make or change a kind of meeting for this channel",
        saved_spaces.answer,
        "new SENTENCE, or show, edit, history, revert or delete NAME",
    ),
    "status": ChatCommand("List the meetings under way in this channel", channel.under_way),
    "inbox": ChatCommand("List what waits for you, in every channel", lookups.inbox),
    "search": ChatCommand("Search this channel's minutes", lookups.search, "WORDS"),
    "actions": ChatCommand("List this channel's open actions", lookups.actions),
    "audit": ChatCommand("List this channel's writes", records.audit, "csv, for a file of all"),
    "export": ChatCommand(
        "Post this channel's meetings as a file", records.export, "[ID] [markdown or jsonl]"
    ),
    "set": ChatCommand(
        "Set a variable of this channel's task", task_data.set_values, "[SPACE:] NAME=VALUE"
    ),
    "vars": ChatCommand("List this channel's variables", task_data.list_values, "[SPACE]"),
    "memory": ChatCommand(
        "List or erase what agents remember here",
        task_data.notes,
        "[SPACE:] erase ID, or erase all",
    ),
    "knowledge": ChatCommand(
        "List, search or remove documents",
        knowledge.answer,
        "list [BASE], search BASE QUERY, or remove BASE DOCUMENT",
    ),
    "schedule": ChatCommand(
        "Have meetings start by themselves",
        schedules.answer,
        "weekdays 9:00 Europe/Berlin TOPIC, on VARIABLE TOPIC, now TOPIC, or pause NAME",
    ),
    "experiment": ChatCommand(
        "Run a space over combinations of variables",
        experiments.begin,
        "[SPACE:] TOPIC --vary NAME=A,B --repeats N, or a file's name",
    ),
    "experiments": ChatCommand(
        "List, show, stop or resume experiments",
        experiments.manage,
        "show ID, stop ID or resume ID",
    ),
    "usage": ChatCommand("Show where the money went", usage.answer),
    "freeze": ChatCommand("Block all writes, everywhere", partial(freeze.set_freeze, frozen=True)),
    "unfreeze": ChatCommand(
        "Let writes be approved again", partial(freeze.set_freeze, frozen=False)
    ),
    "help": ChatCommand("What Greenroom can do", channel.guide),
}
