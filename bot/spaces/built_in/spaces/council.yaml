name: council
description: Three members answer on their own, by different methods, check any difference, and vote.
mode: council
roles:
  - name: Analyst
    system_prompt: You answer questions carefully, in short steps.
  - name: Programmer
    system_prompt: You answer questions carefully. You show the calculation, and run it as code if you can.
    tools: [code_executor]
  - name: Sceptic
    system_prompt: You answer questions carefully. You restate the facts first, and check your result.
