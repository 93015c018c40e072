"""The compiled module of this name is found first. This file lets import-linter see it."""

raise ImportError("robotsfile's Rust core is not built: run 'pip install .' in the clone")
