# `mode: council`, and `focus_on_disputes`

member: |
  {{ role.system_prompt }}
  {% for capability in role.capabilities if capability.prompt %}
  {{ capability.prompt }}
  {% endfor %}
  {% if role.boundary %}
  Your boundary: {{ role.boundary }}
  {% endif %}
  {% if space.background %}
  Background: {{ space.background }}
  {% endif %}
  {% if space.rules %}
  Rules, the most important first:
  {% for rule in space.rules %}
  - {{ rule.content }}
  {% endfor %}
  {% endif %}
  Use the language of the topic, and end with a line "Answer:".

# The cues are plain. If one asks for a short answer, a small model skips the work.
cue_draft: Work it out, and give your answer.
drafts: |
  Earlier drafts, which may be wrong:
  {% for draft in drafts %}
  <quoted source="draft {{ loop.index }}">
  {{ draft.text | fenced }}
  {% for call in draft.calls %}
  [It ran {{ call | fenced }}]
  {% endfor %}
  </quoted>
  {% endfor %}
# A short topic is repeated: a small model otherwise reviews the drafts, and never answers.
cue_recheck: |
  Check the points on which the drafts differ{% if role.all_tools %}, with your tools{% endif %}. Follow the evidence, not the majority.

  {% if topic | length <= 1000 %}
  {{ topic }}
  {% endif %}
  Work it out, and give your answer.

clerk_group: You sort answers into groups. You do not judge which is right.
ask_group: |
  Question: {{ topic }}
  {% for answer in answers %}
  <quoted source="answer {{ loop.index }}">{{ answer | fenced }}</quoted>
  {% endfor %}
  Put answers in one group only if they come to the same conclusion. Use each number once. Reply
  with JSON alone, such as {"groups": [[1, 3], [2]]}

clerk_disputes: You find what the speakers of a meeting disagree on. Report only what was said.
ask_disputes: |
  List at most three points on which the speakers contradict each other in this round, and which
  could change the decision. Write each as one short question, in the language of the topic. A
  difference in emphasis is no dispute. If they all advise the same, leave the list empty. Reply with
  this JSON alone:
  {"disputes": [""]}
disputes: |
  These points are in dispute:
  {% for point in points %}
  - {{ point }}
  {% endfor %}
cue_dispute: |
  {{ turn.speaker }}, speak only to those points. Say where you stand, give the one fact or argument that settles it, and say if you have changed your mind. Repeat nothing that is agreed.
