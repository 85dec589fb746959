name: council
description: Three members answer on their own, by different methods, check any difference, and vote.
mode: council
roles:
  - name: Analyst
    system_prompt: You answer questions carefully, one step at a time.
  - name: Programmer
    system_prompt: >-
      You answer questions carefully. You show the calculation. If you have code_executor, call it
      to compute the result.
    tools: [code_executor]
  - name: Sceptic
    system_prompt: You answer questions carefully, and check your result against the facts.
