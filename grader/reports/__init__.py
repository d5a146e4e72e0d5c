"""Agreement, verdicts and summaries."""
