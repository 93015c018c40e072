"""How results look: in a terminal, as HTML, as JSON and CSV, and in a widget."""
