"""The catalog stays in step with the source, and only our own words are translated."""

import ast
import re
from collections import defaultdict
from functools import cache
from itertools import islice, product
from pathlib import Path

import pytest

from adapters.chat.render import alerts
from bot.meeting import events as e
from bot.meeting import messages
from bot.meeting.person_messages import NO_LINKS
from bot.meeting.rules import notices
from bot.meeting.tools.evidence import OUTCOMES, shown_result
from bot.meeting.values import Person
from bot.meeting.waits import KINDS
from bot.spaces.templates import Space
from bot.translation import ENGLISH, OWN_WORDS, PLACEHOLDER, translator, translator_for
from tests.support import role

ROOT = Path(__file__).parents[1]
CHINESE = translator("zh")
# Templates that the source puts together in ways that `spellings` can't follow, with their parts.
ASSEMBLED = {
    "{count} meeting": ("meeting",),
    "{count} meetings": ("meeting",),
    "{count} run": ("run",),
    "{count} runs": ("run",),
    "this channel already has {meetings} at work": ("this channel", "{} already has {} at work"),
}


@cache
def modules():
    files = (file for package in ("bot", "adapters") for file in (ROOT / package).rglob("*.py"))
    return [ast.parse(file.read_text(encoding="utf-8")) for file in files]


def blanked(template):
    return re.sub(r"\{\w*(:[^{} ]*)?\}", "{}", template)


def spellings(node, assigned):
    """The texts that an expression may give, with {} for each part that is only known later."""
    match node:
        case ast.Constant(str() as text):
            return [blanked(text)]
        case ast.IfExp(body=one, orelse=other) | ast.BoolOp(values=[one, other]):
            return spellings(one, assigned) + spellings(other, assigned)
        case ast.JoinedStr(parts):
            joined = product(*(spellings(part, assigned) for part in parts))
            return ["".join(each) for each in islice(joined, 500)]
        case ast.BinOp(left, ast.Add(), right):
            return spellings(ast.JoinedStr([left, right]), assigned)
        case ast.FormattedValue(ast.Name(name)):
            values = (text for value in assigned.get(name, ()) for text in spellings(value, {}))
            return list(dict.fromkeys(["{}", *values]))
    return ["{}"]


def assignments(module):
    assigned = defaultdict(list)
    for node in ast.walk(module):
        match node:
            case ast.Assign([ast.Name(name)], value):
                assigned[name].append(value)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                for name, value in zip(names, values, strict=False):
                    assigned[ast.unparse(name)].append(value)
            case ast.For(ast.Tuple([name, *_]), ast.Tuple(rows)):
                assigned[ast.unparse(name)] += [r.elts[0] for r in rows if isinstance(r, ast.Tuple)]
    return assigned


def test_every_composed_template_is_in_the_source():
    nodes = (node for module in modules() for node in ast.walk(module))
    constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert set(CHINESE.composed_templates) - constants == set()


def test_every_template_that_the_source_translates_is_in_the_catalog():
    tables = (messages.ENDINGS, messages.ENDED_STATUSES, messages.DRIFTS, OUTCOMES)
    tables += (messages.INCIDENT_ENDINGS, alerts.STATUSES, alerts.LINKS)
    tables += (notices.OF_A_TURN, notices.OF_A_CALL, notices.OF_THE_STATE, notices.OF_ANY)
    used = {text for table in tables for text in table.values()}
    used |= {kind.status for kind in KINDS if kind.status}
    for node in (node for module in modules() for node in ast.walk(module)):
        match node:
            case ast.Call(ast.Name("tr") | ast.Attribute(attr="tr" | "_tr"), [ast.Constant(text)]):
                used.add(text)
                names = {name for name, _ in PLACEHOLDER.findall(text)}
                assert names == {keyword.arg for keyword in node.keywords}, text
    assert used - set(CHINESE.composed_templates) == set()


def test_every_stored_template_is_a_text_or_whole_sentences_of_the_source():
    texts = set()
    for module in modules():
        assigned = assignments(module)
        for node in ast.walk(module):
            if isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp):
                texts.update(spellings(node, assigned))
    # The reason why a file can't be read is shown without its lead-in, and with a capital.
    reasons = [text.removeprefix("Can't read '{}': ") for text in texts]
    texts.update(text[:1].upper() + text[1:] for text in reasons)
    source = "".join(f"\0{text.strip()}\0" for text in texts)

    def is_in_source(template):
        wanted = blanked(template)
        if not wanted.endswith((".", "?")):
            return texts.issuperset(ASSEMBLED.get(template, [wanted]))
        return any(f"{a}{wanted}{b}" in source for a in ("\0", ". ") for b in ("\0", " "))

    assert [each for each in CHINESE.stored_templates if not is_in_source(each)] == []


def test_placeholders_agree():
    for english, chinese in CHINESE.composed_templates.items():
        assert sorted(PLACEHOLDER.findall(english)) == sorted(PLACEHOLDER.findall(chinese))
    for english, chinese in CHINESE.stored_templates.items():
        unmarked = chinese.replace(OWN_WORDS, "")
        assert sorted(PLACEHOLDER.findall(english)) == sorted(PLACEHOLDER.findall(unmarked))


def test_each_stored_template_is_matched_by_its_own_entry():
    for english, chinese in CHINESE.stored_templates.items():
        assert CHINESE.stored(PLACEHOLDER.sub("7", english)) == PLACEHOLDER.sub("7", chinese)


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("Dr. Kim has frozen all writes.", "Dr. Kim 已冻结所有写操作。"),
        ("Kim has already denied this write.", "Kim 已经拒绝了此写操作。"),
        ("{name} has frozen all writes.", "{name} 已冻结所有写操作。"),
        ("This channel's daily cap: 85% is spent.", "本频道的每日限额：已用 85%。"),
        ("this channel already has 2 meetings at work", "本频道已有 2 场会议在进行"),
        (
            "I left out v1. final.png. It has over 50 megapixels. Scale it down.",
            "未读取 v1. final.png。图片超过 50 百万像素，请缩小。",
        ),
        (
            "The model 'm' answered with HTTP 503. (No node. The pool can't be reached.) "
            "Wait for the provider, and try again.",
            "模型“m”返回了 HTTP 503。(No node. The pool can't be reached.) 请等服务商恢复后重试。",
        ),
        (
            "Cy still objects, and no revision is left: The task is empty.",
            "Cy 仍有异议，但修改次数已用完：The task is empty.",
        ),
        ("This could not run", "This could not run"),
        ("Unknown.\n\nThe task is empty.\nUnknown", "Unknown.\n\n任务不能为空。\nUnknown"),
    ],
)
def test_stored_text_is_translated_around_its_values(english, chinese):
    assert CHINESE.stored(english) == chinese
    assert ENGLISH.stored(english) == english


def test_the_link_warning_keeps_the_setting_to_type():
    assert "请在 greenroom.yaml 中设置“web_fetch: {experts: true}”" in CHINESE.stored(NO_LINKS)


def test_values_are_neither_translated_nor_read_as_templates():
    assert CHINESE("Reason: {reason}", reason="Stop") == "理由：Stop"
    assert CHINESE("Reason: {reason}", reason="{0} {reason}") == "理由：{0} {reason}"
    assert CHINESE("Not in the {what}", what="catalog") == "Not in the catalog"


def test_what_a_tool_or_a_person_wrote_is_not_translated():
    kim, text = Person("slack:U1", "Kim"), "The task is empty."
    for end in (e.ToolFinished(0, "error", text), e.ToolFinished(0, "denied", text, kim)):
        assert shown_result(end, CHINESE) == text


@pytest.mark.parametrize(
    ("topic", "language", "expected"),
    [
        ("Should we shard?", None, ENGLISH),
        ("Should we shard the “订单” table?", None, ENGLISH),
        ("要不要给 MySQL 分库", None, CHINESE),
        ("Should we shard?", "zh", CHINESE),
        ("要不要分库", "en", ENGLISH),
    ],
)
def test_the_space_sets_the_language_or_else_the_topic_does(topic, language, expected):
    space = Space.model_validate({"name": "duo", "roles": [role("Ada")], "language": language})
    assert translator_for(topic, space) is expected
