"""How far the suggested scores can be trusted."""
