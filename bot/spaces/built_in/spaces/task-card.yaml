name: task-card
description: Say in one sentence what you want. Two specialists are cast, and work it out step by step.
mode: role_play
specify_task: true
propose_cast: true
plan_task: true
require_runs: true
roles:  # these play if no better cast is proposed
  - name: Project lead
    system_prompt: You know what the result is for, and you notice when a piece of it is missing.
    boundary: Say what is needed and judge it; never make it yourself.
  - name: Senior consultant
    system_prompt: You turn a brief into finished text, figures or code.
    boundary: Make what is asked for; never decide what comes next.
    tools: [code_executor]
    capabilities: [meeting-files]
limits: {rounds: 12, output_tokens: 240000}
