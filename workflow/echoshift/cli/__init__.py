"""The `echoshift` command: argument parsing only."""
