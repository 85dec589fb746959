name: auto
description: One call answers, or proposes a meeting with a cast that fits the question.
mode: assistant
propose_meetings: true
roles:
  - name: Assistant
    system_prompt: You know software, operations and business well.
