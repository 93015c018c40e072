"""The workbench: one editor, shown in a notebook and by `robotsfile serve`."""
