"""Every `/greenroom` command."""

from functools import partial

from adapters.chat import admin, answers, experiments, knowledge, schedules, task_data, usage
from adapters.chat.request import Verb

VERBS = {
    "use": Verb("Choose this channel's kind of meeting", answers.use, "SPACE"),
    "spaces": Verb("List the kinds of meeting", answers.spaces),
    "status": Verb("List the meetings under way in this channel", answers.under_way),
    "set": Verb(
        "Set a variable of this channel's task", task_data.set_values, "[SPACE:] NAME=VALUE"
    ),
    "vars": Verb("List this channel's variables", task_data.list_values, "[SPACE]"),
    "memory": Verb(
        "List or erase what agents remember here",
        task_data.notes,
        "[SPACE:] erase ID, or erase all",
    ),
    "knowledge": Verb(
        "List, search or remove documents",
        knowledge.answer,
        "list [BASE], search BASE QUERY, or remove BASE DOCUMENT",
    ),
    "schedule": Verb(
        "Have meetings start by themselves",
        schedules.answer,
        "weekdays 9:00 Europe/Berlin TOPIC, on VARIABLE TOPIC, now TOPIC, or pause NAME",
    ),
    "experiment": Verb(
        "Run a space over combinations of variables",
        experiments.begin,
        "[SPACE:] TOPIC --vary NAME=A,B --repeats N, or a file's name",
    ),
    "experiments": Verb(
        "List, show, stop or resume experiments",
        experiments.manage,
        "show ID, stop ID or resume ID",
    ),
    "usage": Verb("Show where the money went", usage.answer),
    "freeze": Verb("Block all writes, everywhere", partial(admin.set_freeze, "freeze")),
    "unfreeze": Verb("Let writes be approved again", partial(admin.set_freeze, "unfreeze")),
    "help": Verb("What Greenroom can do", answers.guide),
}
