"""The pages under the Items tab, and the one that imports a rubric."""
