python_tools:
  market: {functions: ["market:closes", "market:order"], read_only: [closes]}
