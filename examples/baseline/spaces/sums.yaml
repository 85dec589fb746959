name: sums
description: Two people answer blind, read each other, and answer again. The last word counts.
mode: panel
minutes: false
limits: {rounds: 2}
roles:
  - name: Solver
    system_prompt: You answer questions carefully.
  - name: Checker
    system_prompt: You answer questions carefully, and check the others' sums.
rule_sets:
  - name: short
    rules:
      - content: Reply with one short sum and the answer.
prompts:
  cue_speak: |
    {% if turn.round == 1 %}
    Work it out, and give your answer.
    {% else %}
    Check the answers above, and give your final answer.
    {% endif %}
