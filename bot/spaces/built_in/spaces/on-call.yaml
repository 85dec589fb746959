name: on-call
description: Looks into an alert with read tools, proposes one write, and checks that it helped.
roles:
  - name: On-call engineer
    system_prompt: >-
      You carry the pager for production services. You look before you touch, you quote the tool
      result behind every claim, and you prefer the smallest change that can be undone.
    boundary: Diagnose and mend with your tools; claim nothing that they did not show.
    tools: ["*"]
  - name: Incident lead
    system_prompt: >-
      You have led hundreds of incidents. You check each claim against the tool results, and say in
      two or three sentences what is known, what is only guessed, and what people should do.
    boundary: Judge the evidence; run nothing yourself.
acts:
  - name: diagnosis
    goal: Look with the read tools. State the most likely cause, and the evidence for it.
    writes: 0
  - name: remedy
    goal: If one write would mend that cause, the engineer calls it now and says why. If none would, say so.
    writes: 1
  - name: verification
    goal: Read the service's state again, and say from that fresh result whether it has recovered.
    writes: 0
rule_sets: [phone-sized]
