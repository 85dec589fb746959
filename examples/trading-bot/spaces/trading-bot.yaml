name: trading-bot
description: A trader and a programmer test a signal on local quotes, and place one paper order.
mode: role_play
specify_task: true
roles:
  - name: Stock trader
    system_prompt: You trade on simple, testable signals, and trust no figure that was not computed.
    boundary: Decide what to compute and when to trade; write no code.
  - name: Python programmer
    system_prompt: You fetch the data, run the code, and report what it really printed.
    boundary: Compute and place what is asked for; choose no trade yourself.
    tools: [market.*, code_executor]
acts:
  - {name: research, rounds: 2, tools: [market.closes, code_executor]}
  - {name: trading, rounds: 3, writes: 1}
