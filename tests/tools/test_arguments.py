"""Arguments are checked against a tool's schema before it runs."""

import pytest

from bot.tools.built_in.files import file_reader
from bot.tools.built_in.monty_executor import code_executor
from bot.tools.built_in.web import web_fetch
from bot.tools.tool import parse_call


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("code_executor", '{"code": 7}'),
        ("web_fetch", '{"url": null}'),
        ("file_reader", '{"offset": -1}'),
        ("file_reader", '{"offset": "next"}'),
    ],
)
def test_arguments_that_do_not_fit_never_reach_the_tool(name, written):
    _, fault = parse_call([code_executor(), web_fetch(), file_reader(None, {})], name, written, "")
    assert fault.code == "bad_arguments"
