"""What every file that we write shares: atomic replacement, versions and provenance."""
