"""A robots.txt and what can be said of it, each with the blocks that show it."""
