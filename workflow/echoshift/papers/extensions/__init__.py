"""Our experiments beyond the two papers."""
