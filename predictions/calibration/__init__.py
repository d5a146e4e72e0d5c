"""From the evidence and the marks to a mean and a variance for each score. `estimator_fitting` leads."""
