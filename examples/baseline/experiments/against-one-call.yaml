space: sums
baseline: questions.csv
