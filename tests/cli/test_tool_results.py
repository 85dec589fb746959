"""The terminal gives each tool call's result."""

from tests.doubles.model import Say

CODE = """
print('Start' + 'ing [bold]api[/bold]')
for n in range(3000):
    print(f'line {n}')
print('\\x1b[31mFA' + 'TAL\\x1b[0m disk\\x1b]0;title\\x07 full')
"""


async def test_run_gives_a_glimpse_and_show_gives_more(folder, model):
    folder.space(tools=["code_executor"])
    model.script = [Say(calls=[("code_executor", {"code": CODE}), ("no_such_tool", {})])]
    running = (await folder.cli("run", "duo", "Why?")).out
    conversation = running.split()[-1]
    shown = (await folder.cli("show", conversation)).out
    for out in (running, shown):
        assert all(text in out for text in ("  Starting [bold]api[/bold]", "FATAL disk"))
        assert ("\x1b" in out, " ".join(out.split()).count("no such tool now")) == (False, 1)
    assert ("line 50" in running, "line 50" in shown, "line 500" in shown) == (False, True, False)
    [whole] = (await folder.cli("show", conversation, "--json")).lines
    assert any("\nline 500\n" in (each["result"] or "") for each in whole["messages"])
