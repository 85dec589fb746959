name: expert-meeting
description: An engineer, a product lead and a risk analyst weigh a question and recommend one course.
mode: panel
roles: [Staff engineer, Product lead, Risk analyst]
rule_sets: [phone-sized]
limits: {rounds: 2}
focus_on_disputes: true
