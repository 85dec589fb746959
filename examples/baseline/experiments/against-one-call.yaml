space: council
baseline: questions.csv
