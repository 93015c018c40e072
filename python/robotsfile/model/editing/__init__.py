"""Edits by intent, for the crawlers as people name them, and the words for what they did."""
