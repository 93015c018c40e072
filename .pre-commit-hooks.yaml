- id: robotsfile
  name: robotsfile lint
  description: Finds mistakes in robots.txt files.
  entry: robotsfile lint
  language: python
  files: (^|/)robots\.txt$
- id: robotsfile-verify
  name: robotsfile verify
  description: Holds robots.txt to a list of expectations.
  entry: robotsfile verify
  args: [robots.txt, robots-expectations.csv]
  language: python
  pass_filenames: false
  always_run: true
