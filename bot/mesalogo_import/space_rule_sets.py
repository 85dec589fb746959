"""Which rule sets a space gets, which no seed file says."""

import re

from bot.mesalogo_import.notes import Notes
from bot.mesalogo_import.roles import Imported
from bot.text import normalize

# The links that MesaLogo makes in code, as it seeds its starter spaces (seed_data.py).
STARTER = {
    "智能助手空间": ("基础问答规则集",),
    "产品创新研发空间": ("团队协作规则集",),
    "教育学习空间": ("基础问答规则集", "教育学习规则集"),
    "法律案例多维分析空间": ("法律分析规则集",),
    "医疗诊断与会诊空间": ("医疗诊断规则集",),
    "工业安全与监管空间": ("安全监管规则集",),
    "环境监测与分析空间": ("环境监测规则集",),
    "城市规划空间": ("城市规划规则集",),
    "军事决策模拟空间": ("团队协作规则集", "安全监管规则集", "军事决策规则集"),
    "辩论行动空间": ("团队协作规则集", "法律分析规则集", "辩论规则集"),
}
KIND = re.compile(r"规则集?$|\b(rule ?set|rules)$")


def rule_sets_for(space: str, sets: list[Imported], notes: Notes) -> list[str]:
    """Guess the names of the rule sets that belong to a space, and note the guess."""
    if linked := [each.name for each in sets if each.original in STARTER.get(space, ())]:
        how = "Rule sets, as MesaLogo's own code links them to its starter spaces"
    elif linked := [each.name for each in sets if _is_named_after(each.original, space)]:
        how = "Rule sets, by the likeness of their names"
    else:
        notes.guess("No rule set seems to be meant for", space)
        return []
    notes.guess(how, f"{space} ← {' + '.join(linked)}")
    return linked


def _is_named_after(rule_set: str, space: str) -> bool:
    subject = KIND.sub("", normalize(rule_set)).strip(" -_")
    whole_words = rf"(?<![a-z]){re.escape(subject)}(?![a-z])"
    return len(subject) > 1 and bool(re.search(whole_words, normalize(space)))
