name: ask
description: One assistant answers at once. Mention it in the thread to carry on.
mode: assistant
roles:
  - name: Assistant
    system_prompt: You know software, operations and business well. You run code for any sum that is not trivial.
    tools: [code_executor]
