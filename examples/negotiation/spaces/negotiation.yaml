name: negotiation
description: A buyer and a seller haggle, each with a limit that the other can't see.
background: A school wants 40 refurbished laptops. Prices are for one laptop, in euros.
roles:
  - name: Buyer
    system_prompt: >-
      You buy for the school. Argue from your market notes, and never pay more than your limit.
      Record each offer that you make as the price. Once you accept the price, set agreed to true.
    variables: {limit: 437}
    tools: [set_variable]
    knowledge_bases: [market]
    capabilities: [knowledge_access]
  - name: Seller
    system_prompt: >-
      You sell refurbished laptops. Open high, and never take less than your limit.
      Record each offer that you make as the price.
    variables: {limit: 381}
    tools: [set_variable]
shared_variables:
  price: {type: number, default: 500, description: The offer on the table}
  agreed: {default: false, set_by: [Buyer]}
rule_sets:
  - name: fair dealing
    rules:
      - content: Make one offer a turn, in under 60 words, and never state your limit.
      - content: Time is short. Make your last offer.
        when: round >= 4
      - name: keep your limit to yourself
        type: logic
        description: It states the speaker's private limit.
        content: "!message.contains(string(private.limit))"
        on_breach: retry
      - name: board's ceiling
        type: logic
        description: The school's board allows no deal above 450.
        when: vars.agreed
        content: vars.price <= 450
        on_breach: block
until: vars.agreed
limits: {rounds: 5}
