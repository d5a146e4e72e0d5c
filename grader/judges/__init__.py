"""Model connections and the built-in judge. The only code that imports openai."""
