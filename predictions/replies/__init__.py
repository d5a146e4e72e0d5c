"""Reads a model's reply. A reply that leaves any doubt about a score is an error, never a guess."""

from predictions.replies.extraction import ReplyError, storable, without_thinking
from predictions.replies.judgements import read_judgement

__all__ = ["ReplyError", "read_judgement", "storable", "without_thinking"]
