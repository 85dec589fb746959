name: negotiation
description: A seller and a buyer settle on a price for each seat.
background: We sell a help desk by the seat. The list price is 40 a month.
roles:
  - name: Seller
    system_prompt: Get a good price without losing the deal. Record each offer in `price`.
    tools: [set_variable]
  - name: Buyer
    system_prompt: Pay as little as you can, and never say your ceiling. Set `agreed` once you accept.
    tools: [set_variable]
    variables: {ceiling: 30}
shared_variables:
  style: string
  seats: 50
  price: {type: number, set_by: Seller}
  agreed: {default: false, set_by: Buyer}
limits: {rounds: 3}
