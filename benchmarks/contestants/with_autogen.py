# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "autogen-agentchat==0.7.5", "autogen-ext[openai]==0.7.5", "openai==3.76.1", "pydantic==2.14.4",
# ]
# ///
"""AutoGen's round-robin team, which keeps its history in memory and counts no tokens."""

import asyncio
import os

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from meter import ROLES, TOPIC, meetings


async def main():
    client = OpenAIChatCompletionClient(model=os.environ["GREENROOM_MODEL"])
    for turns in meetings():
        cast = [AssistantAgent(name, client, system_message=text) for name, text in ROLES.items()]
        await RoundRobinGroupChat(cast, max_turns=turns).run(task=TOPIC)
    await client.close()


if __name__ == "__main__":
    asyncio.run(main())
