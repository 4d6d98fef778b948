# What skillspec/v2 adds: its fields, parameters and built-in tools.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v2
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: every-field-is-read
    contract: |
      params:
        docs: { description: Where the manual is., default: "docs/**" }
      tools:
        focus: { write: ["${tests}"], content: ['\.only\('] }
        lock: { write: [yarn.lock], direct: true }
        reach:
          run: [make]
          except: { run: [make test], read: [a], write: [b], fetch: [localhost], call: [mcp__a__b] }
      requirements:
        new_test: { changed: "${tests}" }
        red: { check: "${test}", fails: true, output: 'expected .* got' }
        green: { check: "${test}", watch: ["${sources}"], before: [std.commit] }
        manual: { exists: "${docs}", contains: '^# ' }
        agreed: { user_turn: true }
      entry: { mode: guide }
      routes:
        - id: main
          label: Main
          execution_plan:
            repeat: true
            phases:
              - { id: one, requires: [new_test, red], jumps: [{ when: no_bug, to_phase: end }] }
              - { id: two, requires: [green, manual, agreed], optional: true }
    warning: none
    model:
      schema: skillspec/v2
      params: { docs: { description: Where the manual is., default: "docs/**" } }
      entry: { mode: guide }
      requirements:
        new_test: { changed: "${tests}" }
        red: { check: "${test}", fails: true, output: 'expected .* got' }
        green: { check: "${test}", watch: ["${sources}"], before: [std.commit] }
        manual: { exists: "${docs}", contains: '^# ' }
        agreed: { user_turn: true }
  - name: a-quote-is-read
    contract: |
      entry: { tool_boundary: { forbid: [std.push] } }
      quotes: { std.push: { text: Never push., file: AGENTS.md, line: 3, instead: Ask the user to push. } }
    warning: none
    model:
      quotes: { std.push: { text: Never push., file: AGENTS.md, line: 3, instead: Ask the user to push. } }
  - name: guard-mode-is-read
    contract: "entry: { mode: guard }"
    model: { entry: { mode: guard } }
  - name: built-in-tools-are-not-part-of-the-model
    contract: "entry: { tool_boundary: { forbid: [std.push] } }"
    warning: none
    model: { tools: null, metadata: null }
  - name: content-alone-covers-the-project
    contract: "tools: { todo: { content: [TODO] } }"
    model: { tools: { todo: { write: ["**"], content: [TODO] } } }
  - name: a-misspelt-field
    contract: "requirements: { a: { check: make, fail: true } }"
    error: unknown-field
  - name: an-unknown-exception
    contract: "tools: { a: { run: [make], except: { content: [x] } } }"
    error: unknown-field
  - name: an-unknown-mode
    contract: "entry: { mode: watch }"
    error: unknown-value
  - name: fails-is-a-boolean
    contract: "requirements: { a: { check: make, fails: 'yes' } }"
    error: wrong-type
  - name: a-fault-on-the-way-is-reported-once
    contract: "requirements: [a]"
    error: wrong-type
  - name: fails-needs-a-check
    contract: "requirements: { a: { exists: x, fails: true } }"
    error: conflicting-fields
  - name: output-needs-a-check
    contract: "requirements: { a: { output: ok } }"
    error: conflicting-fields
  - name: contains-needs-exists
    contract: "requirements: { a: { changed: x, contains: ok } }"
    error: conflicting-fields
  - name: watch-needs-a-check
    contract: "requirements: { a: { exists: x, watch: [x] } }"
    error: conflicting-fields
  - name: a-user-turn-is-evidence-of-its-own
    contract: "requirements: { a: { check: make, user_turn: true } }"
    error: conflicting-fields
  - name: direct-needs-write
    contract: "tools: { a: { run: [make], direct: true } }"
    error: conflicting-fields
  - name: repeat-needs-something-to-change
    contract: "routes: [{ id: a, label: A, execution_plan: { repeat: true, phases: [{ id: one }] } }]"
    error: conflicting-fields
  - name: an-unclosed-group
    contract: "tools: { a: { content: ['skip('] } }"
    error: invalid-pattern
  - name: an-expression-that-matches-anything
    contract: "requirements: { a: { check: make, output: 'ok|' } }"
    error: invalid-pattern
  - name: a-bad-exception
    contract: "tools: { a: { fetch: ['*'], except: { fetch: ['https://a.example'] } } }"
    error: invalid-pattern
  - name: before-names-a-tool
    contract: "requirements: { a: { check: make, before: [commit] } }"
    error: unknown-reference
  - name: before-names-advice
    contract: |
      tools: { commit: { description: Commit. } }
      requirements: { a: { check: make, before: [commit] } }
    warning: unbound-tool
  - name: a-misspelt-built-in-tool
    contract: "entry: { tool_boundary: { forbid: [std.psuh] } }"
    error: unknown-reference
  - name: built-in-names-cannot-be-declared
    contract: "tools: { std.push: { run: [make push] } }"
    error: invalid-id
  - name: an-unknown-parameter-in-a-glob
    contract: "tools: { a: { write: ['${source}'] } }"
    error: unknown-reference
  - name: any-other-variable-is-the-shells
    contract: "requirements: { a: { check: 'make -j ${JOBS}' } }"
    warning: none
  - name: the-skills-folder-cannot-be-declared
    contract: "params: { skill: { default: x } }"
    error: invalid-id
  - name: the-models-own-key-is-reserved
    contract: "metadata: { skillspec/v2: {} }"
    error: conflicting-fields
  - name: v1-has-no-such-field
    prelude: &v1 |
      schema: skillspec/v1
      id: case
      title: Case
      description: A conformance case.
    contract: "requirements: { a: { check: make, fails: true } }"
    error: needs-v2
    at: fails
  - name: v1-has-no-end
    prelude: *v1
    contract: |
      routes:
        - { id: a, label: A, execution_plan: { phases: [{ id: one, jumps: [{ when: x, to_phase: end }] }] } }
    error: unknown-reference
  - name: v1-has-no-built-in-tools
    prelude: *v1
    contract: "entry: { tool_boundary: { forbid: [std.push] } }"
    warning: only-in-v2
    calls: [{ tool: run, input: git push, expect: allow }]
  - name: v1-has-no-parameters
    prelude: *v1
    contract: "requirements: { a: { check: '${test}' } }"
    warning: only-in-v2
  - name: v1-has-the-skills-folder
    prelude: *v1
    contract: "requirements: { a: { check: 'sh ${CLAUDE_SKILL_DIR}/lint.sh' } }"
    files: { lint.sh: "" }
    warning: none
  - name: a-check-that-means-the-skills-own-script
    prelude: *v1
    contract: "requirements: { a: { check: sh scripts/lint.sh } }"
    files: { scripts/lint.sh: "" }
    warning: bundled-path
  - name: prose-that-has-changed-since-the-draft
    contract: |
      metadata:
        skillspec.drafted: { version: 1, by: guard, from: [{ file: RULES.md, sha256: "0000000000000000" }] }
    files: { RULES.md: Never push. }
    warning: prose-drift
    at: RULES.md
  - name: an-allow-that-cancels-its-forbid
    contract: |
      tools: { answer_by_search: { fetch: ["*"] }, search: { fetch: ["*"] } }
      rules:
        - id: browse
          when: { user_says_any: [browse] }
          forbid: [answer_by_search]
          allow: { search: only to find an address }
    warning: forbid-cancelled
    at: only to find
  - name: a-guard-with-a-claim
    contract: |
      entry: { mode: guard }
      requirements: { thought: { description: Think it over. } }
    warning: unused-by-guard
  - name: an-allow-that-narrows-its-forbid
    contract: |
      tools: { manual: { fetch: [manual.example.com] } }
      rules:
        - { id: offline, when: { user_says_any: [offline] }, forbid: [std.web], allow: { manual: to read it } }
    warning: none
