name: round-table
description: A chair questions an engineer, a product lead and a risk analyst until the matter is settled.
mode: moderated
roles:
  - name: Chair
    system_prompt: >-
      You run short decision meetings. You find the point on which people disagree, and put it to
      whoever is best placed to settle it.
    boundary: Ask and steer; give no opinion of your own.
  - Staff engineer
  - Product lead
  - Risk analyst
rule_sets: [phone-sized]
limits: {rounds: 2}
