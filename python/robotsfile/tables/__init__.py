"""What every result has, `Table`, and columns in and out."""
