"""Draws blocks as terminal text or HTML, and writes JSON and CSV. It knows no kind of result."""
