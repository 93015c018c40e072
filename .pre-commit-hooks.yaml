- id: robotsfile
  name: robotsfile lint
  description: Finds mistakes in robots.txt files.
  entry: robotsfile lint
  language: python
  files: (^|/)robots\.txt$
