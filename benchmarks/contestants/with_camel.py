# /// script
# requires-python = ">=3.11"
# dependencies = ["camel-ai==0.2.90", "mcp==1.30.0", "openai==3.76.1", "pydantic==2.12.0"]
# ///
"""CAMEL's role-play, with its own prompts and its history in memory. It needs `mcp` below 2."""

import os

from camel.models import ModelFactory
from camel.societies import RolePlaying
from camel.utils import BaseTokenCounter
from meter import ROLES, TOPIC, meetings


class ByLength(BaseTokenCounter):
    """CAMEL's own counter downloads its vocabulary. This one also costs it less."""

    def count_tokens_from_messages(self, messages):
        return sum(len(message["content"]) // 4 for message in messages)

    def encode(self, text):
        return list(text[::4].encode())

    def decode(self, token_ids):
        return bytes(token_ids).decode()


def main():
    name, url = os.environ["GREENROOM_MODEL"], os.environ["OPENAI_BASE_URL"]
    model = ModelFactory.create("openai", name, url=url, token_counter=ByLength())
    for turns in meetings():
        play = RolePlaying(
            *ROLES,
            task_prompt=TOPIC,
            with_task_specify=False,
            assistant_agent_kwargs={"model": model, "summarize_threshold": None},
            user_agent_kwargs={"model": model, "summarize_threshold": None},
        )
        last = play.init_chat()
        for _ in range(turns // len(ROLES)):
            solver, _ = play.step(last)
            last = solver.msg


if __name__ == "__main__":
    main()
