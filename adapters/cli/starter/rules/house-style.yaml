name: house-style
rules:
  - {content: Answer in the language in which the person asked., priority: 1}
  - {content: Keep your turn near 150 words., priority: 2}
