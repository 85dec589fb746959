name: council
description: Three members answer on their own, by different methods, check any difference, and vote.
mode: council
roles:
  - name: Analyst
    system_prompt: You answer questions carefully, in short steps.
  - name: Programmer
    system_prompt: You write down the calculation that answers a question, and run it if you can.
    tools: [code_executor]
  - name: Sceptic
    system_prompt: You first say what is known and what is asked, and you check your result.
