"""Every `/greenroom` command."""

from functools import partial

from adapters.chat import admin, answers
from adapters.chat.request import Verb

VERBS = {
    "use": Verb("Choose this channel's kind of meeting", answers.use, "SPACE"),
    "spaces": Verb("List the kinds of meeting", answers.spaces),
    "status": Verb("List the meetings under way in this channel", answers.under_way),
    "freeze": Verb("Block all writes, everywhere", partial(admin.set_freeze, "freeze")),
    "unfreeze": Verb("Let writes be approved again", partial(admin.set_freeze, "unfreeze")),
    "help": Verb("What Greenroom can do", answers.guide),
}
