"""Greenroom's own cards and notices follow the meeting's language, on every platform."""

import asyncio
import json
import re

from tests.doubles.model import Refuse, Say
from tests.support import eventually

TOPIC = "要不要分库"
SEAT = {"expertise": "很熟悉。", "boundary": "不管别的。"}


def english_in(chat, thread):
    """The English words in Greenroom's own messages, apart from names and code."""
    own = (m for m in chat.thread(thread) if m.author == "Greenroom")
    text = re.sub(r"`[^`]+`", "", " ".join(" ".join([m.text, *m.buttons]) for m in own))
    return set(re.findall(r"[A-Za-z]+", text)) - {"Ada", "Bob", "Kim", "Lee", "duo", "token"}


async def test_a_review_is_paused_sent_back_and_stopped_in_chinese(team, chat):
    team.folder.space(critic="human")
    thread = await team.mention(TOPIC)
    card, status = await team.card(thread, "通过"), await team.card(thread, "暂停")
    assert card.buttons == ["通过", "退回修改", "不用等我，继续"]
    assert status.buttons == ["暂停", "停止"]
    await eventually(lambda: "等待评审" in status.text)
    assert "第 1/1 轮" in status.text

    await chat.click(team.kim, status, "暂停")
    await eventually(lambda: "Kim 已暂停会议" in status.text)
    await chat.click(team.lee, status, "暂停", stale=True)
    await team.told_privately(team.lee, "Kim 已经暂停了会议。")
    await team.mention("恢复", thread=thread)
    await eventually(lambda: "暂停" in status.buttons)

    form, late = [await chat.click(user, card, "退回修改") for user in (team.lee, team.kim)]
    assert form.title == "退回修改"
    await chat.submit(form, {"需要修改什么？": "想想成本"})
    await eventually(lambda: "Lee 已退回：想想成本" in card.text)
    await chat.submit(late, {"需要修改什么？": "Say what should change."})
    told = await team.told_privately(team.kim, "此处已不再等待评审。")
    assert "你填写的内容：Say what should change." in told

    await team.mention("停止", thread=thread)
    ending = await team.post(thread, "会议已停止（由 Kim 操作）。")
    assert "`继续`" in ending.text
    await eventually(lambda: not status.buttons)
    assert english_in(chat, thread) == set()


async def test_a_write_is_shown_exactly_on_a_chinese_card(team, chat, model):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    write = {"service": "The task is empty. {tool} <!channel> @here", "version": 41}
    model.script = [Say("This write has expired. **x**", [("ops__roll_back", write)])]
    thread = await team.mention("接口挂了")
    card = await team.card(thread, "批准")
    assert card.buttons == ["批准", "拒绝", "编辑"]
    assert "请求执行写操作" in card.text
    assert r"理由：This write has expired. \*\*x\*\*" in card.text
    assert "已有 0 人批准，共需 1 人。" in card.text
    assert json.loads(re.search(r"```json\n(.*)\n```", card.text, re.DOTALL)[1]) == write

    await chat.click(team.lee, card, "批准")
    await team.told_privately(team.lee, "你不是此写操作的审批人。")
    await chat.submit(await chat.click(team.kim, card, "拒绝"), {"理由": "The task is empty."})
    await team.post(thread, "→ Kim 已拒绝: The task is empty.")
    await team.post(thread, "会议已完成。")
    await eventually(lambda: "Kim 已拒绝。" in card.text)
    assert team.folder.writes == []


async def test_a_task_card_is_edited_and_cancelled_in_chinese(team, chat, model):
    cast = {"instructor": {"name": "交易员", **SEAT}, "solver": {"name": "程序员", **SEAT}}
    model.script = ["逢低买入的机器人。", cast, "1. 取行情\n2. 下单"]
    thread = await team.mention("task-card: 做一个交易机器人")
    card = await team.card(thread, "开始")
    assert "**任务：** 逢低买入的机器人。" in card.text
    form = await chat.click(team.lee, card, "编辑")
    assert list(form.fields) == ["任务", "指导方", "执行方", "步骤"]
    await chat.submit(form, form.values | {"指导方": "分析师：只看数据"})
    await eventually(lambda: "Lee 已编辑。" in card.text)
    await team.post(thread, "**指导方：** 分析师: 只看数据")
    await chat.click(team.lee, await team.card(thread, "取消"), "取消")
    await team.post(thread, "会议已停止（由 Lee 操作）。任务卡已取消。")


async def test_notices_are_chinese_in_chat_and_english_in_the_log(team, chat, model):
    team.folder.space(language="zh")
    model.script = [Refuse(401, "No such key")]
    text = "Should we shard? See https://example.com/plan"
    thread = await team.mention(text, files={"dump.bin": b"\0\1"})
    await team.post(thread, "未读取 dump.bin。只能读取文本")
    await team.post(thread, "本次会议中没有人能打开链接")
    ending = await team.post(thread, "会议失败。模型“")
    assert "返回了 HTTP 401。(No such key) 请确认" in ending.text
    assert "`恢复`" in ending.text

    conversation = re.search(r"`(\w+)`", (await team.card(thread, "恢复")).text)[1]
    shown = str((await team.folder.cli("show", conversation, "--json")).lines)
    assert "The meeting failed. The model" in shown
    assert "I left out dump.bin." in shown


async def test_a_hint_names_a_word_that_works(team, chat):
    team.folder.space(critic="human")
    thread = await team.mention(TOPIC)
    await team.card(thread, "通过")
    await team.mention("算了", thread=thread)
    hint = await team.told(team.kim, "如需停止会议")
    await team.mention(re.search("`(.+)`", hint)[1], thread=thread)
    await team.post(thread, "会议已停止")


async def test_without_a_meeting_a_refusal_follows_the_mention(team):
    await team.mention("停止")
    await team.told(team.kim, "这里没有会议。")


async def test_an_english_space_stays_english_with_a_chinese_topic(team):
    team.folder.space(language="en")
    await team.ended(await team.mention(TOPIC))


async def test_a_breach_and_a_reminder_are_chinese(team, chat, model):
    team.folder.ops()
    rule = {"name": "版本", "type": "logic", "content": "tool.arguments.version > 41"}
    rule_set = {"name": "发布", "rules": [rule | {"on_breach": "ask"}]}
    team.folder.space(tools=["ops.*"], rule_sets=[rule_set])
    team.folder.config(approvals={"approvers": [team.id(team.kim)], "remind_seconds": 1})
    model.script = [Say("回滚。", [("ops__roll_back", {"service": "api", "version": 41})])]
    thread = await team.mention("接口挂了")
    card = await team.card(thread, "允许")
    assert "的调用违反了规则“版本”：tool.arguments.version > 41 不成立。" in card.text
    await chat.click(team.kim, card, "允许")
    await eventually(lambda: "Kim 同意对规则“版本”破例。" in card.text)
    await team.post(thread, "仍在等待审批。")
    await team.mention("停止", thread=thread)
    await eventually(lambda: not chat.thread(thread)[0].buttons)
    assert set(team.pinged()) == {team.kim}


async def test_the_writing_status_is_chinese(team, chat, model):
    gate = asyncio.Event()
    model.script = [Say("好。", gate=gate)]
    thread = await team.mention(TOPIC)
    await team.post(thread, "Ada 正在发言")
    await eventually(
        lambda: any(chat.name == "discord" or "Ada 正在发言" in t for _, t in chat.writing)
    )
    gate.set()
    await team.ended_in_chinese(thread)
