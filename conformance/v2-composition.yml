# Composition of the fields that v2 adds.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v2
  id: case
  extends: parent.yml
cases:
  - name: all-is-inherited
    contract: ""
    files: &parent
      parent.yml: |
        schema: skillspec/v2
        id: parent
        title: Parent
        description: The parent.
        params: { suite: { default: make test } }
        tools:
          focus: { write: ["test/**"], content: [only, skip] }
          code: { write: ["src/**"] }
        requirements:
          new_test: { changed: "test/**" }
          red: { check: "${suite}", fails: true, output: expected }
          green: { check: "${suite}", before: [std.commit] }
          agreed: { user_turn: true }
        entry: { tool_boundary: { forbid: [focus, code, std.push] } }
        routes:
          - id: main
            label: Main
            execution_plan:
              repeat: true
              phases: [{ id: one, requires: [new_test, red] }, { id: two, requires: [green, agreed] }]
    calls:
      - { tool: run, input: git push, expect: deny }
      - { tool: run, input: echo only >> test/a.js, expect: deny }
      - { tool: run, input: echo all >> test/a.js, expect: allow }
  - name: a-v1-child-cannot-have-a-v2-parent
    prelude: "{ schema: skillspec/v1, id: case, extends: parent.yml }"
    contract: ""
    files: *parent
    error: needs-v2
  - name: before-adds-up
    contract: "requirements: { green: { before: [std.push] } }"
    files: *parent
    model:
      requirements:
        new_test: { changed: "test/**" }
        red: { check: "${suite}", fails: true, output: expected }
        green: { check: "${suite}", before: [std.commit, std.push] }
        agreed: { user_turn: true }
  - name: a-new-check-drops-what-was-asked-of-the-old
    contract: |
      weakens: { red: the suite cannot fail here }
      requirements: { red: { check: make probe } }
    files: *parent
    model:
      requirements:
        new_test: { changed: "test/**" }
        red: { check: make probe }
        green: { check: "${suite}", before: [std.commit] }
        agreed: { user_turn: true }
  - { name: a-check-that-need-not-fail, files: *parent, error: unnamed-weakening, contract: "requirements: { red: { fails: false } }" }
  - { name: other-output, files: *parent, error: unnamed-weakening, contract: "requirements: { red: { output: e } }" }
  - { name: a-narrower-watch, files: *parent, error: unnamed-weakening, contract: "requirements: { green: { watch: [a] } }" }
  - { name: a-wider-watch, files: *parent, contract: "requirements: { green: { watch: ['**'] } }" }
  - { name: no-before, files: *parent, error: unnamed-weakening, contract: "requirements: { green: { before: [] } }" }
  - { name: no-user-turn, files: *parent, error: unnamed-weakening, contract: "requirements: { agreed: { user_turn: false } }" }
  - { name: less-content, files: *parent, error: unnamed-weakening, contract: "tools: { focus: { content: [only] } }" }
  - { name: more-content, files: *parent, contract: "tools: { focus: { content: [only, skip, todo] } }" }
  - { name: only-some-content, files: *parent, error: unnamed-weakening, contract: "tools: { code: { content: [x] } }" }
  - { name: a-new-exception, files: *parent, error: unnamed-weakening, contract: "tools: { code: { except: { write: [src/a] } } }" }
  - { name: only-direct-edits, files: *parent, error: unnamed-weakening, contract: "tools: { code: { direct: true } }" }
  - { name: another-default, files: *parent, error: unnamed-weakening, contract: "params: { suite: { default: 'true' } }" }
  - name: no-repeat
    contract: "routes: [{ id: main, execution_plan: { repeat: false } }]"
    files: *parent
    error: unnamed-weakening
  - name: a-phase-made-optional
    contract: "routes: [{ id: main, execution_plan: { phases: [{ id: two, optional: true }] } }]"
    files: *parent
    error: unnamed-weakening
  - name: a-new-optional-phase
    contract: "routes: [{ id: main, execution_plan: { phases: [{ id: three, optional: true }] } }]"
    files: *parent
  - name: a-new-jump-to-the-end
    contract: "routes: [{ id: main, execution_plan: { phases: [{ id: one, jumps: [{ when: bored, to_phase: end }] }] } }]"
    files: *parent
    error: unnamed-weakening
