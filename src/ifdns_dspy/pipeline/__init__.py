"""What every method is built from: problems, results, predictors, feedback, the five stages and the answerers."""
