name: library
description: Answers from the shop's handbook, price list and plan, and cites them.
mode: assistant
roles:
  - name: Librarian
    system_prompt: Answer from the passages alone, and cite each fact. Say so when they are silent.
    knowledge_bases: [shop]
    capabilities: [knowledge_access]
