# v0 contracts with one fault of syntax, shape, id or blank value.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: not-yaml
    error: yaml-syntax
    yaml_only: true
    contract: |
      routes: [a
  - name: two-documents
    error: yaml-syntax
    yaml_only: true
    contract: |
      ---
      id: other
  - name: not-a-map
    error: wrong-type
    prelude: ""
    contract: |
      - schema: skillspec/v0
  - name: unknown-schema
    error: unsupported-schema
    at: "v9"
    prelude: ""
    contract: |
      schema: skillspec/v9
      id: case
      title: Case
      description: A case.
  - name: no-schema
    error: missing-field
    prelude: ""
    contract: |
      id: case
      title: Case
      description: A case.
  - name: no-id
    error: missing-field
    prelude: ""
    contract: |
      schema: skillspec/v0
      title: Case
      description: A case.
  - name: no-title
    error: missing-field
    prelude: ""
    contract: |
      schema: skillspec/v0
      id: case
      description: A case.
  - name: no-description
    error: missing-field
    prelude: ""
    contract: |
      schema: skillspec/v0
      id: case
      title: Case
  - name: blank-title
    error: empty-value
    at: "title"
    prelude: ""
    contract: |
      schema: skillspec/v0
      id: case
      title: " "
      description: A case.
  - name: blank-description
    error: empty-value
    at: "description"
    prelude: ""
    contract: |
      schema: skillspec/v0
      id: case
      title: Case
      description: ""
  - name: malformed-id
    error: invalid-id
    at: "My Skill"
    prelude: ""
    contract: |
      schema: skillspec/v0
      id: My Skill
      title: Case
      description: A case.
  - name: unknown-top-level-field
    error: unknown-field
    at: "colour"
    contract: |
      colour: red
  - name: misspelt-field
    error: unknown-field
    at: "lable"
    contract: |
      routes:
        - id: a
          lable: A
  - name: merge-key
    error: unknown-field
    at: "<<"
    contract: |
      metadata: { base: &base { rank: 1 } }
      routes:
        - { id: a, label: A, <<: *base }
  - name: repeated-field
    error: duplicate-key
    at: "Again"
    yaml_only: true
    contract: |
      title: Again
  - name: route-without-label
    error: missing-field
    at: "id: a"
    contract: |
      routes:
        - id: a
  - name: activation-without-summary
    error: missing-field
    contract: |
      activation: { keywords: [a] }
  - name: entry-without-prompt
    error: missing-field
    yaml_only: true
    contract: |
      entry: { decision_required: true }
  - name: phase-without-owner
    error: missing-field
    at: "id: p"
    yaml_only: true
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p }
  - name: plan-without-phases
    error: missing-field
    contract: |
      routes: [{ id: a, label: A, execution_plan: { mode: ordered } }]
  - name: handoff-without-boundary
    error: missing-field
    contract: |
      routes: [{ id: a, label: A, handoff: { to_skill: b } }]
  - name: command-without-template
    error: missing-field
    contract: |
      commands: { c: { description: Lists. } }
  - name: test-without-expect
    error: missing-field
    contract: |
      tests: [{ name: t, input: x }]
  - name: branch-without-then
    error: missing-field
    contract: |
      recipes: { r: { steps: [branch: { if: late }] } }
  - name: null-for-a-list
    error: wrong-type
    at: "routes"
    contract: |
      routes: null
  - name: null-for-a-map
    error: wrong-type
    at: "commands"
    contract: |
      commands: ~
  - name: null-for-when
    error: wrong-type
    contract: |
      rules: [{ id: r, when: null }]
  - name: text-for-a-list
    error: wrong-type
    contract: |
      rules: [{ id: r, forbid: push }]
  - name: list-for-a-rule-allow
    error: wrong-type
    contract: |
      rules: [{ id: r, allow: [push] }]
  - name: map-for-text
    error: wrong-type
    contract: |
      routes: [{ id: a, label: { a: b } }]
  - name: quoted-rank
    error: wrong-type
    contract: |
      routes: [{ id: a, label: A, rank: "5" }]
  - name: rank-past-64-bits
    error: wrong-type
    yaml_only: true
    contract: |
      routes: [{ id: a, label: A, rank: 9223372036854775808 }]
  - name: negative-max-choices
    error: wrong-type
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }], max_choices: -1 } }
  - name: yes-for-a-boolean
    error: wrong-type
    contract: |
      trace: { mode: event_log, required: yes }
  - name: unknown-safety
    error: unknown-value
    contract: |
      commands: { c: { template: ls, safety: readonly } }
  - name: unknown-plan-mode
    error: unknown-value
    contract: |
      routes: [{ id: a, label: A, execution_plan: { mode: parallel, phases: [{ id: p, owner_skill: me }] } }]
  - name: unknown-event-kind
    error: unknown-value
    contract: |
      trace: { mode: event_log, record: [everything] }
  - name: unknown-step
    error: unknown-value
    contract: |
      recipes: { r: { steps: [sing: loudly] } }
  - name: step-with-two-keys
    error: conflicting-fields
    contract: |
      recipes: { r: { steps: [{ note: a, ask: q }] } }
  - name: inline-and-file
    error: conflicting-fields
    files:
      a.md: "# A\n"
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls, file: a.md } } }
  - name: source-of-neither-kind
    error: missing-field
    yaml_only: true
    contract: |
      code: { k: { language: sh, kind: example, source: { heading: A } } }
  - name: provenance-of-neither-kind
    error: missing-field
    yaml_only: true
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: ls }, provenance: { heading: A } } }
  - name: provenance-of-both-kinds
    error: conflicting-fields
    at: "provenance"
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy, load: always } }
      resources: { r: { path: a.md, role: asset } }
      code: { k: { language: sh, kind: example, source: { inline: ls }, requires: { resources: [r] }, provenance: { import: i, resource: r } } }
  - name: malformed-route-id
    error: invalid-id
    contract: |
      routes: [{ id: Fast, label: A }]
  - name: malformed-rule-id
    error: invalid-id
    contract: |
      rules: [{ id: 1st }]
  - name: malformed-choice-id
    error: invalid-id
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: O K, label: OK }] } }
  - name: malformed-missing
    error: invalid-id
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }], required_when: [{ missing: The Target }] } }
  - name: malformed-option-id
    error: invalid-id
    contract: |
      dependencies: { d: { kind: cli, provision: { options: [{ id: Apt, label: A }] } } }
  - name: malformed-key-of-states
    error: invalid-id
    at: "Bad"
    contract: |
      states: { Bad: {} }
  - name: malformed-key-of-elicitations
    error: invalid-id
    at: "Bad"
    contract: |
      elicitations: { Bad: { question: Sure?, choices: [{ id: ok, label: OK }] } }
  - name: malformed-key-of-dependencies
    error: invalid-id
    at: "Bad"
    contract: |
      dependencies: { Bad: { kind: cli } }
  - name: malformed-key-of-imports
    error: invalid-id
    at: "Bad"
    files:
      a.md: "# A\n"
    contract: |
      imports: { Bad: { path: a.md, role: policy, load: always } }
  - name: malformed-key-of-code
    error: invalid-id
    at: "Bad"
    contract: |
      code: { Bad: { language: sh, kind: example, source: { inline: ls } } }
  - name: malformed-key-of-artifacts
    error: invalid-id
    at: "Bad"
    contract: |
      artifacts: { Bad: { kind: file } }
  - name: malformed-key-of-recipes
    error: invalid-id
    at: "Bad"
    contract: |
      recipes: { Bad: {} }
  - name: malformed-key-of-commands
    error: invalid-id
    at: "Bad"
    contract: |
      commands: { Bad: { template: ls } }
  - name: malformed-key-of-resources
    error: invalid-id
    at: "Bad"
    files:
      a.md: "# A\n"
    contract: |
      routes: [{ id: a, label: A }]
      resources: { Bad: { path: a.md, role: asset, used_by: [{ kind: route, id: a }] } }
  - name: repeated-route-id
    error: duplicate-id
    at: "label: B"
    contract: |
      routes:
        - { id: a, label: A }
        - { id: a, label: B }
  - name: repeated-rule-id
    error: duplicate-id
    contract: |
      rules: [{ id: r }, { id: r }]
  - name: repeated-choice-id
    error: duplicate-id
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: a, label: A }, { id: a, label: B }] } }
  - name: repeated-option-id
    error: duplicate-id
    contract: |
      dependencies: { d: { kind: cli, provision: { options: [{ id: a, label: A }, { id: a, label: B }] } } }
  - name: repeated-event-kind
    error: duplicate-id
    contract: |
      trace: { mode: event_log, record: [spec_loaded, spec_loaded] }
  - name: blank-question
    error: empty-value
    contract: |
      elicitations: { q: { question: " ", choices: [{ id: ok, label: OK }] } }
  - name: no-choices
    error: empty-value
    contract: |
      elicitations: { q: { question: Sure?, choices: [] } }
  - name: blank-choice-label
    error: empty-value
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: "" }] } }
  - name: blank-option-label
    error: empty-value
    contract: |
      dependencies: { d: { kind: cli, provision: { options: [{ id: a, label: "" }] } } }
  - name: empty-dependency-command
    error: empty-value
    contract: |
      dependencies: { d: { kind: cli, command: "" } }
  - name: empty-checked-variable
    error: empty-value
    contract: |
      dependencies: { d: { kind: env, check: { env: "" } } }
  - name: blank-import-path
    error: empty-value
    contract: |
      imports: { i: { path: " ", role: policy, load: always } }
  - name: empty-section
    error: empty-value
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy, load: always, section: "" } }
  - name: blank-resource-path
    error: empty-value
    contract: |
      routes: [{ id: a, label: A }]
      resources: { r: { path: "", role: asset, used_by: [{ kind: route, id: a }] } }
  - name: blank-language
    error: empty-value
    contract: |
      code: { k: { language: "", kind: example, source: { inline: ls } } }
  - name: blank-inline
    error: empty-value
    contract: |
      code: { k: { language: sh, kind: example, source: { inline: " " } } }
  - name: blank-file
    error: empty-value
    contract: |
      code: { k: { language: sh, kind: example, source: { file: "" } } }
  - name: empty-artifact-path
    error: empty-value
    contract: |
      artifacts: { f: { kind: file, path: "" } }
  - name: blank-note
    error: empty-value
    contract: |
      recipes: { r: { steps: [note: ""] } }
  - name: blank-condition
    error: empty-value
    contract: |
      recipes: { r: { steps: [branch: { if: "", then: r }] } }
  - name: test-that-asserts-nothing
    error: empty-value
    contract: |
      tests: [{ name: t, input: x, expect: { forbid: [] } }]
