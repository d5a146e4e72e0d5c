"""The paper's other baseline: an encoder fine-tuned on the marks."""
