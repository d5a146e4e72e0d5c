"""From a mean and a variance to a whole distribution over a scale's bins. `training` leads."""
