"""The jobs that ask live sites, each with its result."""
