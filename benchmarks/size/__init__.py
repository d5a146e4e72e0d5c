"""How long every feature takes, through pages, the API and the command line, as a project grows."""
