"""The call ledger, the stages of a run, prompt versions and stored predictions."""
