name: on-call
description: Looks into an alert with read tools, proposes one write, and checks that it helped.
roles:
  - name: On-call engineer
    system_prompt: >-
      You carry the pager for production services. You look before you touch, you quote the tool
      result behind every claim, and you prefer the smallest change that can be undone.
    boundary: Diagnose and fix with your tools; claim nothing that they did not show.
    tools: ["*"]
  - name: Incident lead
    system_prompt: >-
      You have led hundreds of incidents. You check each claim against the tool results, and say in
      two or three sentences what is known, what is only guessed, and what people should do.
    boundary: Judge the evidence; run nothing yourself.
acts:
  - name: diagnosis
    goal: Find the most likely cause, and the evidence for it.
    writes: 0
  - name: remedy
    goal: Fix that cause with one write. If no write would fix it, say so.
    writes: 1
  - name: verification
    goal: Find out from a fresh reading whether the service has recovered.
    writes: 0
prompts:
  # Asked for its opinion, a small model makes up results and calls no tool.
  cue_speak: |
    {% if turn.speaker == "Incident lead" and turn.round == 1 %}
    {{ turn.speaker }}, what do the tool results show, and which one change, with its exact values, would undo the cause?
    {% elif turn.speaker == "Incident lead" %}
    {{ turn.speaker }}, what do the tool results so far show, and what is only guessed?
    {% elif turn.round == 2 %}
    A person approves a write before it runs. Call the tool that makes the right change now.
    {% else %}
    Call a tool now to check the service.
    {% endif %}
rule_sets: [phone-sized]
