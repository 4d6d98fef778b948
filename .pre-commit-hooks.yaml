# Each hook runs the `skillspec` on PATH. Replace `args` to name the folder of your skills.
- id: skillspec-doctor
  name: skillspec doctor
  description: Audit the skills.
  entry: skillspec doctor
  args: [--fail-on, error, .]
  language: system
  pass_filenames: false
- id: skillspec-validate
  name: skillspec validate
  description: Check every contract.
  entry: skillspec validate
  args: [.]
  language: system
  files: \.(md|ya?ml)$
  pass_filenames: false
- id: skillspec-test
  name: skillspec test
  description: Run every contract's scenario tests.
  entry: skillspec test
  args: [.]
  language: system
  files: \.ya?ml$
  pass_filenames: false
- id: skillspec-compile-check
  name: skillspec compile --check
  description: Fail on a loader that is older than its contract.
  entry: skillspec compile --check
  args: [.]
  language: system
  files: \.(md|ya?ml)$
  pass_filenames: false
- id: skillspec-conformance
  name: skillspec conformance
  description: Run a folder of conformance cases, or the built-in suite.
  entry: skillspec conformance
  language: system
  files: \.ya?ml$
  pass_filenames: false
