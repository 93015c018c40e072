"""Reads the lists that users bring."""
