space: negotiation
topic: Renew the contract for another year.
vary:
  style: [firm, friendly]
  Buyer.ceiling: 25..35:5
set: {seats: 200}
repeats: 4
measures:
  revenue: "vars.agreed ? vars.price * vars.seats : 0.0"
judge: Sales coach
maximize: revenue
budget: {tokens: 1000000}
