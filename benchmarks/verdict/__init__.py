"""Coverage, false winners and width of the verdict's interval."""
