# /// script
# requires-python = ">=3.11"
# dependencies = ["openai==3.76.1", "pydantic==2.14.4"]
# ///
"""A loop over the bare SDK: its usual `create`, or `post`, which skips a walk over the messages."""

import itertools
import os
import sys

from meter import ROLES, TOPIC, meetings
from openai import OpenAI


def main(way):
    client = OpenAI()

    def ask(messages):
        body = {"model": os.environ["GREENROOM_MODEL"], "messages": messages}
        if way == "create":
            return client.chat.completions.create(**body).choices[0].message.content
        answer = client.post("/chat/completions", body=body, cast_to=object)
        return answer["choices"][0]["message"]["content"]

    for turns in meetings():
        histories = {
            name: [{"role": "system", "content": prompt}, {"role": "user", "content": TOPIC}]
            for name, prompt in ROLES.items()
        }
        for speaker in itertools.islice(itertools.cycle(ROLES), turns):
            said = ask(histories[speaker])
            for name, seen in histories.items():
                seen.append({"role": "assistant" if name == speaker else "user", "content": said})


if __name__ == "__main__":
    main(sys.argv[2])
