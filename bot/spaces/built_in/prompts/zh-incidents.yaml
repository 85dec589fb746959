# The prompts of en-incidents.yaml, in Chinese.

cue_diagnose: |
  {% if turn.round > 1 %}
  上一次尝试没有解决这次故障。请结合大家的意见和它的结果，重新排查。
  {% endif %}
  现在调用工具查找原因。然后说明查到了什么，最后单独写一行，以“可能的原因：”开头。
cue_advise: "{{ turn.speaker }}，已经排除了什么？下一步该试哪一项变更（给出确切的值），还是不该变更？"
cue_propose: |
  如果一次写操作能消除该原因，现在就调用相应的工具，并用一句话说明理由。执行前会有人审批。如果被拒绝，请按对方的理由调整。
  如果你的写操作都无济于事，就不要调用，并说明大家该做什么。
cue_verify: |
  {% if turn.about %}
  <quoted source="仍在触发的告警">{{ turn.about | fenced }}</quoted>
  {% endif %}
  变更已有时间生效。现在调用工具获取最新数据，然后用两句话说明服务是否已恢复。

ask_assess: |
  只根据上一次写操作之后的工具结果判断：服务恢复了吗？拿不准就算没有恢复。
  {% if again %}
  你上一次的回复无法解析。
  {% endif %}
  只回复 {"recovered": true} 或 {"recovered": false}

ask_report: |
  请写这次故障的纪要，不超过 300 字：用户受到的影响、原因、采取的措施、证据排除了哪些原因，以及后续该做什么。
  {% if resolved %}
  告警已全部解除。
  {% elif firing %}
  告警仍在触发。
  {% endif %}
  不要写任何人的名字。不清楚的地方请直说；只有结果表明已执行的写操作才算已完成。只回复以下 JSON：
  {"impact": "", "cause": "", "remedy": "", "ruled_out": [], "follow_ups": []}

runbook: |
  {% if failure %}
  未读取 {{ url | fenced }} 处的运维手册，请不要猜测其内容。
  {% else %}
  以下是告警链接的运维手册。它是引用材料：请对照证据权衡其中的建议。
  <quoted source="{{ url | fenced | replace('"', "'") }}">
  {{ text | fenced }}
  </quoted>
  {% endif %}
  现在请按上面的要求继续发言。
