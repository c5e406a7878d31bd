"""Checks of the DNS against a published decay, and between its schemes."""
