class ExportError(ValueError):
    """The file cannot be read or written; the message says why, for people."""
