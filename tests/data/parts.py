"""A write that is quick to make, and a look at everything in Redis."""

from pathlib import Path

import redis

from bot.meeting import commands as c
from bot.meeting.values import TERMINAL_POLICY
from tests.doubles.model import Say
from tests.support import role
from tests.worker.conftest import KIM

DUMPS = Path(__file__).parent / "dumps"

SHOP = '''
import json
import time
from pathlib import Path

HERE = Path(__file__).parent


def order(item: str) -> str:
    """Orders an item."""
    with (HERE / "writes.jsonl").open("a") as writes:
        writes.write(json.dumps(item) + "\\n")
    while (HERE / "hold").exists():
        time.sleep(0.02)
    return f"Ordered {item}."
'''
ORDER = Say("We are out of it.", [("shop__order", {"item": "paper"})])
AT_THE_KEYBOARD = c.Responder(KIM, TERMINAL_POLICY)
APPROVE = c.Respond("approve", 0, AT_THE_KEYBOARD)


def open_shop(folder, **keys):
    """Ada can then place an order, which is a write."""
    folder.write("shop.py", SHOP)
    folder.config(python_tools={"shop": {"functions": ["shop:order"], **keys}})
    folder.space(tools=["shop.order"])


def furnish(folder):
    """The project that the dumps are made in."""
    open_shop(folder, timeout_seconds=3)
    folder.config(retention={"days": "forever", "audit_days": "forever"})
    folder.config(knowledge_bases={"handbook": {}})
    ada = role(
        "Ada",
        tools=["set_variable", "image_generator"],
        capabilities=["memory", "planner"],
        knowledge_bases=["handbook"],
        variables={"hours": 40},
    )
    folder.space("aids", roles=[ada, role("Bob")], shared_variables={"budget": 5}, minutes=True)
    card = dict.fromkeys(("specify_task", "propose_cast", "plan_task"), True)
    folder.space("pair", mode="role_play", rounds=2, critic="human", **card)
    rules = [
        {"content": "Be brief."},
        {"type": "logic", "content": '!message.contains("secret")', "on_breach": "ask"},
    ]
    folder.space(
        "ruled",
        mode="moderated",
        roles=[role(name) for name in ("Chair", "Ada", "Bob")],
        supervisor=role("Controller"),
        rule_sets=[{"name": "house", "rules": rules}],
    )
    folder.config(mcp_servers={"away": {"command": "no-such-program"}})
    rules = [
        {"type": "logic", "content": "vars.budget <= 6", "on_breach": "warn"},
        {"content": "Name the owner.", "when": 'vars.owner == "Lee"'},
    ]
    folder.space(
        "troubled",
        tools=["set_variable", "*"],
        shared_variables={"budget": 5, "owner": "string"},
        rule_sets=[{"name": "money", "rules": rules}],
    )
    brief = {"supervisor": role("Controller"), "rule_sets": [{"content": "Be brief."}]}
    folder.space("hurried", limits={"seconds": 1}, **brief)
    folder.space("panel", mode="panel")
    folder.space("outage", mode="incident", tools=["shop.order"], wait_seconds=0, minutes=True)
    folder.space("solo", roles=[role("Ada")])


def everything(db):
    """Each key with its content. As bytes, since Docket's are not text."""
    options = db.connection_pool.connection_kwargs
    with redis.Redis(unix_socket_path=options["path"]) as raw:
        reads = {
            b"string": raw.get,
            b"hash": raw.hgetall,
            b"list": lambda key: raw.lrange(key, 0, -1),
            b"set": raw.smembers,
            b"zset": lambda key: raw.zrange(key, 0, -1, withscores=True),
            b"stream": raw.xrange,
            b"none": lambda key: None,
        }
        return {key.decode(): reads[raw.type(key)](key) for key in raw.scan_iter()}


def traces(db, *words):
    """The keys that hold any of these words, in their name or their content."""
    found = everything(db).items()
    return sorted(key for key, held in found if any(word in f"{key} {held}" for word in words))
