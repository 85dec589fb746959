"""Slack's limits on calls a minute, which count for each method over the whole workspace."""

import time
from collections import defaultdict, deque

A_MINUTE = {
    "assistant.threads.setStatus": 600,
    "chat.delete": 50,
    "chat.postEphemeral": 100,
    "chat.update": 50,
    "conversations.history": 50,
    "conversations.info": 50,
    "conversations.replies": 50,
    "files.completeUploadExternal": 100,
    "files.getUploadURLExternal": 100,
    "files.info": 100,
    "reactions.add": 50,
    "usergroups.list": 20,
    "users.info": 100,
    "views.open": 100,
    "views.update": 100,
}


class Rates:
    def __init__(self):
        self.calls = defaultdict(deque)  # method -> when each call of the last minute came

    def wait(self, method):
        """Counts a call, or returns the seconds until there is room for it."""
        now, calls = time.monotonic(), self.calls[method]
        while calls and calls[0] <= now - 60:
            calls.popleft()
        if method in A_MINUTE and len(calls) >= A_MINUTE[method]:
            return calls[0] + 60 - now
        calls.append(now)
        return 0
