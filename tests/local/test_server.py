import json
import signal
import subprocess
import sys
from contextlib import closing

import httpx2
import openai
import pytest

from bot.llm.local import CONTEXT_TOKENS, bare_calls
from bot.llm.local.server import serve, start
from bot.llm.messages import ToolRequest
from bot.llm.model import Completion, ToolDefinition
from tests.local.conftest import TOKENS

HELLO = [{"role": "user", "content": "Maya: Hello."}]
ROLL_BACK = {
    "type": "function",
    "function": {
        "name": "ops__roll_back",
        "description": "Roll a service back.",
        "parameters": {
            "type": "object",
            "properties": {"version": {"enum": ["4.1"]}},
            "required": ["version"],
        },
    },
}
# Random weights write random bytes. This holds them to the letter "a", for as long as asked.
ONLY_A = {"grammar": 'root ::= "a"+', "ignore_eos": True}

BUSY_PARENT = f"""
import signal, sys, httpx2
from bot.llm.local.server import serve

signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start with it ignored
server = serve(sys.argv[1])
with httpx2.stream(
    "POST",
    server.base_url + "/chat/completions",
    headers={{"Authorization": "Bearer " + server.api_key}},
    json={{"messages": {HELLO}, "stream": True, **{ONLY_A}}},
) as response:
    print(response.status_code, flush=True)
    sys.exit(int(input()))
"""


def connect(server):
    return openai.OpenAI(base_url=server.base_url, api_key=server.api_key, max_retries=0)


@pytest.fixture(scope="module")
def server(model):
    with closing(serve(model)) as server:
        yield server


@pytest.fixture
def client(server):
    with connect(server) as client:
        yield client


def test_a_reply_is_streamed_with_usage(client):
    *chunks, last = client.chat.completions.create(
        model="local",
        messages=HELLO,
        max_tokens=5,
        stream=True,
        stream_options={"include_usage": True},
        extra_body=ONLY_A,
    )

    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "aaaaa"
    assert last.usage.completion_tokens == 5
    assert last.usage.prompt_tokens > 0


def test_a_tool_call_is_streamed_as_one(client):
    # Nudged to open one call and stop after it. The template's grammar supplies the rest.
    nudges = {TOKENS.index("<tool_call>"): 50, TOKENS.index("<|im_end|>"): 100}
    with client.chat.completions.stream(
        model="local",
        messages=HELLO,
        tools=[ROLL_BACK],
        tool_choice="required",
        parallel_tool_calls=False,
        logit_bias=nudges,
        max_tokens=300,
    ) as stream:
        [call] = stream.get_final_completion().choices[0].message.tool_calls

    assert call.function.name == "ops__roll_back"
    assert json.loads(call.function.arguments) == {"version": "4.1"}


def test_smollm3_s_reply_ends_with_its_call(third_generation):
    tools = [ToolDefinition("ops__status", "Reads.", {})]
    with closing(serve(third_generation, "smollm3")) as server, connect(server) as client:
        forced = bare_calls.grammar(tools).replace("prose (", "(", 1).replace(")?\n", ")\n", 1)
        reply = client.chat.completions.create(
            model="local:3b", messages=HELLO, max_tokens=300, extra_body={"grammar": forced}
        )
        function = {"name": "ops__status", "arguments": "{}"}
        asked = {"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}
        result = {"role": "tool", "tool_call_id": "1", "content": "Now on 4.1."}
        offered = {"functions": [ROLL_BACK["function"]]}
        prompt = httpx2.post(
            server.base_url.removesuffix("/v1") + "/apply-template",
            headers={"Authorization": f"Bearer {server.api_key}"},
            json={"messages": [*HELLO, asked, result], "chat_template_kwargs": offered},
        ).json()["prompt"]

    written = reply.choices[0].message.content
    read = bare_calls.with_call(Completion(text=f"I will look.\n```json\n{written}"))
    assert (read.text, read.calls) == ("I will look.", (ToolRequest("", "ops__status", "{}"),))
    assert all(text in prompt for text in (written, "Roll a service back.", "/no_think", "on 4.1."))


def test_the_prompt_holds_speakers_tools_calls_and_results(server):
    call = {"name": "ops__roll_back", "arguments": '{"version": "4.1"}'}
    messages = [
        {"role": "system", "content": "You are Lena."},
        {"role": "user", "content": "Maya: Roll back."},
        {"role": "user", "content": "Omar: Agreed."},
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]},
        {"role": "tool", "tool_call_id": "1", "content": "Now on 4.1."},
    ]

    response = httpx2.post(
        server.base_url.removesuffix("/v1") + "/apply-template",
        headers={"Authorization": f"Bearer {server.api_key}"},
        json={"messages": messages, "tools": [ROLL_BACK]},
    )

    system, maya, omar, lena, result, cue = response.json()["prompt"].split("<|im_end|>\n")
    assert system.startswith("<|im_start|>system\nYou are Lena.")
    assert "Roll a service back." in system
    assert maya == "<|im_start|>user\nMaya: Roll back."
    assert omar == "<|im_start|>user\nOmar: Agreed."
    assert lena.endswith('"ops__roll_back", "arguments": {"version": "4.1"}}]</tool_call>')
    assert "Now on 4.1." in result
    assert cue == "<|im_start|>assistant\n"


def test_a_prompt_beyond_the_context_is_refused(client):
    messages = [{"role": "user", "content": "x " * CONTEXT_TOKENS}]

    with pytest.raises(openai.BadRequestError, match=rf"context size \({CONTEXT_TOKENS} tokens"):
        client.chat.completions.create(model="local", messages=messages)


def test_the_server_is_private(server, client):
    assert server.base_url.startswith("http://127.0.0.1:")
    assert server.api_key not in repr(server)
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").chat.completions.create(model="local", messages=HELLO)


def test_a_model_is_started_by_name_with_its_own_key_and_closed(hub, server):
    with closing(start("local")) as started, connect(started) as client:
        assert started.api_key != server.api_key
        assert client.models.list().data

        started.close()

        with pytest.raises(openai.APIConnectionError):
            client.models.list()


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"Use one of: local, local:1\.7b, local:135m"):
        start("local:70b")


def test_a_damaged_file_says_what_to_do(tmp_path, capfd):
    file = tmp_path / "damaged.gguf"
    file.write_text("not a model")

    with pytest.raises(OSError, match=r"Could not load .*damaged\.gguf.*delete the file"):
        serve(file)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("status", [3, -signal.SIGINT, -signal.SIGKILL])
def test_the_server_ends_with_its_process_even_mid_request(model, status):
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", BUSY_PARENT, model]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as parent:
        assert parent.stdout.readline() == "200\n"
        if status < 0:
            parent.send_signal(-status)
            parent.wait(timeout=10)
        # The engine shares its parent's standard error, so this returns only once both are gone.
        out, err = parent.communicate(f"{status}\n", timeout=10)

    assert parent.returncode == status
    assert out == ""
    assert err == "" or err.endswith("KeyboardInterrupt\n")


def test_the_names_can_be_read_without_the_extra():
    code = "import sys, bot.llm.local; sys.exit(bool({'gguf', 'xllamacpp'} & set(sys.modules)))"

    subprocess.run([sys.executable, "-c", code], check=True)
