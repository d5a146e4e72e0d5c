"""Calls and waves of calls to tune a prompt on 50 + 50 marks: Grader beside DSPy's optimisers."""
