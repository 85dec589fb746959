# `mode: council`, and `focus_on_disputes`

member: |
  {{ role.system_prompt }}
  {% for capability in role.capabilities if capability.prompt %}
  {{ capability.prompt }}
  {% endfor %}
  {% if role.boundary %}
  你的边界：{{ role.boundary }}
  {% endif %}
  {% if space.background %}
  背景：{{ space.background }}
  {% endif %}
  {% if space.rules %}
  规则（越靠前越重要）：
  {% for rule in space.rules %}
  - {{ rule.content }}
  {% endfor %}
  {% endif %}
  最后一行以“答案：”开头。

cue_draft: 请推导并给出答案。
drafts: |
  此前的草稿（可能有错）：
  {% for draft in drafts %}
  <quoted source="草稿 {{ loop.index }}">
  {{ draft.text | fenced }}
  {% for call in draft.calls %}
  [它运行了 {{ call | fenced }}]
  {% endfor %}
  </quoted>
  {% endfor %}
cue_recheck: |
  请{% if role.all_tools %}用你的工具{% endif %}核对草稿之间有分歧的地方。依据证据，不要随大流。

  {% if topic | length <= 1000 %}
  {{ topic }}
  {% endif %}
  请推导并给出答案。

clerk_group: 你负责给答案分组，不评判对错。
ask_group: |
  问题：{{ topic }}
  {% for answer in answers %}
  <quoted source="答案 {{ loop.index }}">{{ answer | fenced }}</quoted>
  {% endfor %}
  只有结论相同的答案才归为一组。每个编号只用一次。只回复 JSON，例如 {"groups": [[1, 3], [2]]}

clerk_disputes: 你负责找出会议发言者之间的分歧。只记录说过的内容。
ask_disputes: |
  列出本轮发言者互相矛盾、且可能改变决定的问题，最多三个，每个写成一句简短的问句。侧重点不同不算分歧。
  如果大家的建议一致，列表留空。只回复这个 JSON：
  {"disputes": [""]}
disputes: |
  以下问题存在分歧：
  {% for point in points %}
  - {{ point }}
  {% endfor %}
cue_dispute: |
  {{ turn.speaker }}，请只谈这些问题：说明你的立场，给出一个决定性的事实或理由；若你改变了看法，请直说。已达成一致的内容不要重复。
