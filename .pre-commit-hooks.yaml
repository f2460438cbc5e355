- id: govbot-lock
  name: govbot lock
  description: Write the lock, and keep it in step with the rules and policies.
  entry: govbot lock
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: govbot-lint
  name: govbot lint
  description: Find what is wrong or missing in the rules and policies.
  entry: govbot lint
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: govbot-check
  name: govbot check
  description: Judge the staged change by the rules, and leave a receipt.
  entry: govbot check --staged
  verbose: true # or a warning would never be shown
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
