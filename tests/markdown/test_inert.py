import pytest

from adapters.chat.markdown import inert
from tests.markdown.oracles import ZWSP, dangers, links

# In the expected texts, ¦ stands for a zero-width space.
MENTIONS = [
    "<¦!channel>",
    "<¦!here|here>",
    "<¦!everyone>",
    "<¦!subteam^S123|ops>",
    "<¦@U123>",
    "<¦@!123>",
    "<¦@&123>",
    "<¦#C123|general>",
    "<¦#123>",
    "@¦everyone",
    "hey@¦everyone",
    "请@¦here看",
    "_@¦channel_.",
    "&lt;¦!channel&gt;",
    "&amp;lt;¦!channel&amp;gt;",
    "&#60;¦&#x21;&#99;hannel>",
    "&commat;¦everyone",
    "@¦&#104;ere",
    r"\<¦\!channel\>",
    r"\@¦here",
    "[x]¦(!channel)",
    "[x]¦(@U1)",
    "[x]¦: !channel",
]


@pytest.mark.parametrize("frame", ["{}", "`{}`", "```\n{}\n```"])
@pytest.mark.parametrize("mention", MENTIONS)
def test_a_mention_is_broken_even_in_code(mention, frame):
    expected = frame.format(mention)
    assert inert(expected.replace("¦", "")) == expected.replace("¦", ZWSP)


@pytest.mark.parametrize(
    "expected",
    [
        "[x]¦(javascript:alert(1))",
        "[x]¦(#C123)",
        "[x]¦(&#106;avascript:y)",
        "[x]¦(//example.com)",
        "<¦tel:123>",
        "open slack:¦//channel",
        "<¦img src=x>",
        "[x][1]\n\n[1]¦: file:y",
        "[x]\n\n> - [x]¦:\n>   file:y",
        "[a `b]¦: c`\n\n[a `b]",
        "\\`[x]¦(y)`",
        "[a](https://a.io/`) [x]¦(y) `",
        "| `a | [x]¦(y)` |\n|-|-|",
        "`\ue0009\ue000` [x]¦(y)",
    ],
)
def test_any_other_link_stays_as_visible_text(expected):
    result = inert(expected.replace("¦", ""))
    assert result == expected.replace("¦", ZWSP)
    assert not dangers(result)


@pytest.mark.parametrize(
    "text",
    [
        "[docs](https://example.com/a_(b)?c=d#e 'Title') and <http://example.com>",
        "[write](mailto:ann@example.com), <ann@example.com>, bob@here.com",
        "https://medium.com/@ann and https://web.archive.org/web/ftp://example.com",
        "<!DOCTYPE html>, 1 < 2, List<String>, @ann",
        "Call `a[i](x)` or ``vec![`b`](c)``.",
        "    handlers[i](event)",
        "- run:\n  ```\n  a[i](!x)\n  [key]: value\n  ```",
        "```\n<!DOCTYPE html>\n<!-- c --><img src=x>\n@channel.on\n@app.get\n```",
        "~~~\n(?<!a)b; x <@ y; <# c #>; redis://host; ![a](https://a.io)\n~~~",
    ],
)
def test_ordinary_links_and_code_are_untouched(text):
    assert inert(text) == text


def test_a_url_that_looks_like_a_mention_leads_to_the_same_place():
    assert inert("https://medium.com/@everyone/x") == "https://medium.com/@%65veryone/x"


def test_an_image_becomes_a_link():
    assert inert("![chart](https://a.io/c.png)") == "[chart](https://a.io/c.png)"
    assert inert("![](https://a.io/c.png)") == "[image](https://a.io/c.png)"


@pytest.mark.parametrize(
    "text", ["!![a](https://a.io)", f"!{ZWSP}![a](https://a.io)", "![a [b]](https://a.io)"]
)
def test_an_awkward_image_becomes_a_link_too(text):
    assert links(inert(text)) == ["https://a.io"]
    assert not dangers(inert(text))
    assert inert(inert(text)) == inert(text)


def test_a_link_definition_becomes_a_footnote():
    assert inert("See [1].\n\n[1]: https://a.io") == f"See [1].\n\n[1]{ZWSP}: https://a.io"
