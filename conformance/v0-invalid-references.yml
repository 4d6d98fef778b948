# v0 contracts with one name that refers to nothing.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: rule-prefer
    error: unknown-reference
    at: "gone"
    contract: |
      rules: [{ id: r, prefer: gone }]
  - name: rule-route-order
    error: unknown-reference
    at: "gone"
    contract: |
      routes: [{ id: a, label: A }]
      rules: [{ id: r, route_order: [a, gone] }]
  - name: rule-elicit
    error: unknown-reference
    at: "gone"
    contract: |
      rules: [{ id: r, elicit: [gone] }]
  - name: rule-after-success
    error: unknown-reference
    at: "gone"
    contract: |
      rules: [{ id: r, after_success: [gone] }]
  - name: state-do
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { do: [gone] } }
  - name: state-say
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { say: gone } }
  - name: state-ask
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { ask: gone } }
  - name: state-next
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { next: gone } }
  - name: state-yes
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { yes: gone } }
  - name: state-no
    error: unknown-reference
    at: "gone"
    contract: |
      states: { s: { no: gone } }
  - name: choice-route
    error: unknown-reference
    at: "gone"
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK, route: gone }] } }
  - name: choice-next
    error: unknown-reference
    at: "gone"
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK, next: gone }] } }
  - name: default-choice
    error: unknown-reference
    at: "gone"
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }], default: gone } }
  - name: required-when-route
    error: unknown-reference
    at: "gone"
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }], required_when: [{ route: gone }] } }
  - name: provision-elicit
    error: unknown-reference
    at: "gone"
    contract: |
      dependencies: { d: { kind: cli, provision: { elicit: gone } } }
  - name: command-requires-dependencies
    error: unknown-reference
    at: "gone"
    contract: |
      commands: { c: { template: ls, requires: { dependencies: [gone] } } }
  - name: command-requires-resources
    error: unknown-reference
    at: "gone"
    contract: |
      commands: { c: { template: ls, requires: { resources: [gone] } } }
  - name: code-requires-dependencies
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, requires: { dependencies: [gone] } } }
  - name: code-requires-imports
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, requires: { imports: [gone] } } }
  - name: code-requires-resources
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, requires: { resources: [gone] } } }
  - name: code-requires-artifacts
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, requires: { artifacts: [gone] } } }
  - name: recipe-requires
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { requires: { imports: [gone] } } }
  - name: code-inputs
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, inputs: [gone] } }
  - name: code-outputs
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, outputs: [gone] } }
  - name: provenance-resource
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, provenance: { resource: gone } } }
  - name: provenance-import
    error: unknown-reference
    at: "gone"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, provenance: { import: gone } } }
  - name: from-resource
    error: unknown-reference
    at: "gone"
    files:
      a.md: "# A\n"
    contract: |
      code: { k: { language: sh, kind: example, source: { file: a.md, from_resource: gone } } }
  - name: step-load-import
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [load_import: gone] } }
  - name: step-load-resource
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [load_resource: gone] } }
  - name: step-run-command
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [run_command: gone] } }
  - name: step-run-code
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [run_code: gone] } }
  - name: step-produce-artifact
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [produce_artifact: gone] } }
  - name: step-consume-artifact
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [consume_artifact: gone] } }
  - name: step-ask
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [ask: gone] } }
  - name: branch-to-a-closure
    error: unknown-reference
    at: "gone"
    contract: |
      closures: { gone: {} }
      recipes: { r: { steps: [branch: { if: late, then: gone }] } }
  - name: branch-otherwise
    error: unknown-reference
    at: "gone"
    contract: |
      recipes: { r: { steps: [branch: { if: late, then: r, otherwise: gone }] } }
  - name: produced-by
    error: unknown-reference
    at: "gone"
    contract: |
      artifacts: { f: { kind: file, produced_by: [{ kind: command, id: gone }] } }
  - name: consumed-by-the-wrong-kind
    error: unknown-reference
    at: "gone"
    contract: |
      commands: { gone: { template: ls } }
      artifacts: { f: { kind: file, consumed_by: [{ kind: recipe, id: gone }] } }
  - name: import-used-by
    error: unknown-reference
    at: "gone"
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy, used_by: [{ kind: rule, id: gone }] } }
  - name: import-requires
    error: unknown-reference
    at: "gone"
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy, load: always, requires: { imports: [gone] } } }
  - name: resource-used-by
    error: unknown-reference
    at: "gone"
    files:
      a.md: "# A\n"
    contract: |
      resources: { r: { path: a.md, role: asset, used_by: [{ kind: state, id: gone }] } }
  - name: expect-route
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { route: gone } }]
  - name: expect-route-order
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { route_order: [gone] } }]
  - name: expect-elicit
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { elicit: [gone] } }]
  - name: expect-elicit-exact
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { elicit_exact: [gone] } }]
  - name: expect-not-elicit
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { not_elicit: [gone] } }]
  - name: expect-after-success
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { after_success: [gone] } }]
  - name: expect-after-success-exact
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { after_success_exact: [gone] } }]
  - name: expect-not-after-success
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { not_after_success: [gone] } }]
  - name: expect-matched-rules
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { matched_rules: [gone] } }]
  - name: expect-matched-rules-exact
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { matched_rules_exact: [gone] } }]
  - name: expect-not-matched-rules
    error: unknown-reference
    at: "gone"
    contract: |
      tests: [{ name: t, input: x, expect: { not_matched_rules: [gone] } }]
