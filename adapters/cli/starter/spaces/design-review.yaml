name: design-review
description: An engineer and an operator review a proposal, and you judge each round.
roles:
  - Staff engineer  # built in
  - On-call lead    # from roles/
rule_sets: [house-style]
shared_variables:
  deadline: string
critic: human
limits: {rounds: 2}
