"""What the Snakefile works out before any job starts. Quick to import."""
