# The fields that v1 adds: valid uses, and one fault each.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v1
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: prompt-and-owner-are-optional
    warning: none
    contract: |
      entry: { decision_required: true }
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p }
  - name: tool
    warning: none
    model: {"tools": {"t": {"description": "All kinds.", "run": ["git push"], "read": [".env"], "write": ["src/**"], "fetch": ["*.example.com"], "call": ["mcp__*"]}}}
    contract: |
      tools: { t: { description: All kinds., run: [git push], read: [.env], write: ["src/**"], fetch: ["*.example.com"], call: ["mcp__*"] } }
  - name: requirements
    warning: none
    model: {"requirements": {"a": {"check": "make"}, "b": {"exists": "out/*"}, "c": {"changed": "NEWS"}, "d": {"used": "t"}, "e": {"description": "Said."}}}
    contract: |
      tools: { t: { run: [git diff] } }
      requirements: { a: { check: make }, b: { exists: "out/*" }, c: { changed: NEWS }, d: { used: t }, e: { description: Said. } }
  - name: every-form-of-read
    warning: none
    files:
      a.md: |
        # Steps
        
        1. Build
        2. Test
        
        # Steps
    model: {"entry": {"read": "a.md"}}
    contract: |
      entry: { read: a.md }
      routes:
        - id: a
          label: A
          read: a.md#Steps
          execution_plan:
            phases: [{ id: p, read: [a.md#steps-1, a.md#steps/2, a.md#L3-L4] }]
  - name: read-of-an-absent-file
    error: missing-file
    at: "read"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: gone.md#steps }
  - name: read-of-an-absent-heading
    error: missing-section
    at: "read"
    files:
      a.md: |
        # Steps
        
        1. Build
        2. Test
        
        # Steps
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: a.md#steps-2 }
  - name: read-of-an-absent-item
    error: missing-section
    at: "read"
    files:
      a.md: |
        # Steps
        
        1. Build
        2. Test
        
        # Steps
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: a.md#steps/3 }
  - name: read-past-the-end
    error: missing-section
    at: "read"
    files:
      a.md: |
        # Steps
        
        1. Build
        2. Test
        
        # Steps
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: a.md#L5-L7 }
  - name: read-outside-the-folder
    error: invalid-path
    at: "read"
    files:
      ../a.md: "a"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: ../a.md }
  - name: read-of-an-absolute-path
    error: invalid-path
    at: "read"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: /absent/a.md }
  - name: read-without-a-file
    error: invalid-path
    at: "read"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, read: "#steps" }
  - name: two-kinds-of-evidence
    error: conflicting-fields
    contract: |
      requirements: { r: { check: make, exists: out } }
  - name: blank-check
    error: empty-value
    contract: |
      requirements: { r: { check: " " } }
  - name: used-names-no-tool
    error: unknown-reference
    contract: |
      requirements: { r: { used: gone } }
  - name: malformed-evidence-glob
    error: invalid-pattern
    contract: |
      requirements: { r: { exists: "out/[a" } }
  - name: malformed-requirement-id
    error: invalid-id
    contract: |
      requirements: { Tests Pass: {} }
  - name: undeclared-requirement
    error: unknown-reference
    at: "test_pass"
    contract: |
      requirements: { tests_pass: { check: make } }
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, requires: [test_pass] }
  - name: free-labels-without-requirements
    warning: none
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, requires: [anything] }
  - name: malformed-tool-name
    error: invalid-id
    contract: |
      tools: { Push: { run: [git push] } }
  - name: blank-run-pattern
    error: invalid-pattern
    contract: |
      tools: { t: { run: [""] } }
  - name: run-pattern-of-two-commands
    error: invalid-pattern
    contract: |
      tools: { t: { run: ["git add && git push"] } }
  - name: malformed-path-glob
    error: invalid-pattern
    contract: |
      tools: { t: { write: ["src/[a"] } }
  - name: url-for-a-host
    error: invalid-pattern
    contract: |
      tools: { t: { fetch: ["https://example.com/a"] } }
  - name: repeated-jump-label
    error: duplicate-id
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, jumps: [{ when: x, to_phase: p }, { when: x, to_phase: q }] }
              - { id: q }
  - name: denies-in-an-unknown-phase
    error: unknown-reference
    at: "gone"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p }
      tests: [{ name: t, input: x, expect: { denies: { gone: [git push] } } }]
  - name: denies-without-commands
    error: empty-value
    at: "tests"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p }
      tests: [{ name: t, input: x, expect: { denies: { p: [] } } }]
  - name: unbound-forbid
    warning: unbound-tool
    at: "psuh"
    contract: |
      tools: { push: { run: [git push] } }
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, forbid: [psuh] }
  - name: unbound-allow
    warning: unbound-tool
    contract: |
      entry: { tool_boundary: { default: deny, allow: [look] } }
  - name: declared-advice
    warning: none
    contract: |
      tools: { guess: { description: Never guess. } }
      entry: { tool_boundary: { forbid: [guess] } }
  - name: use-of-a-tool-without-patterns
    warning: unbound-tool
    at: used
    contract: |
      tools: { thinking: { description: Think it over. } }
      requirements: { thought: { used: thinking } }
