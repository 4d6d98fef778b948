# Each hook runs the `skillspec` on PATH. Replace `args` to name the folder of your skills.
- id: skillspec-check
  name: skillspec check
  description: Run every check that applies to the repository.
  entry: skillspec check --if-present
  language: system
  pass_filenames: false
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
  entry: skillspec validate --if-present
  args: [.]
  language: system
  files: \.(md|ya?ml)$
  pass_filenames: false
- id: skillspec-test
  name: skillspec test
  description: Run every contract's scenario tests.
  entry: skillspec test --if-present
  args: [.]
  language: system
  files: \.ya?ml$
  pass_filenames: false
- id: skillspec-compile-check
  name: skillspec compile --check
  description: Fail on a loader that is older than its contract.
  entry: skillspec compile --check --if-present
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
