# v0 contracts with one fault in their imports, resources or files.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: orphan-import
    error: orphan
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy } }
  - name: orphan-resource
    error: orphan
    files:
      a.md: "# A\n"
    contract: |
      resources: { r: { path: a.md, role: asset } }
  - name: provenance-is-no-use
    error: orphan
    at: "resources"
    files:
      a.md: "# A\n"
    contract: |
      resources: { r: { path: a.md, role: asset } }
      code: { k: { language: sh, kind: example, source: { inline: ls }, provenance: { resource: r } } }
  - name: import-cycle
    error: import-cycle
    files:
      a.md: "# A\n"
    contract: |
      imports:
        a: { path: a.md, role: policy, requires: { imports: [b] } }
        b: { path: a.md, role: policy, requires: { imports: [a] } }
  - name: absent-import
    error: missing-file
    contract: |
      imports: { i: { path: gone.md, role: policy, load: always } }
  - name: import-of-a-folder
    error: missing-file
    files:
      docs/a.md: "a"
    contract: |
      imports: { i: { path: docs, role: policy, load: always } }
  - name: absolute-import
    error: invalid-path
    contract: |
      imports: { i: { path: /absent/a.md, role: policy, load: always } }
  - name: import-by-url
    error: invalid-path
    contract: |
      imports: { i: { path: "https://example.com/a.md", role: policy, load: always } }
  - name: absent-section
    error: missing-section
    files:
      a.md: "# A\n"
    contract: |
      imports: { i: { path: a.md, role: policy, load: always, section: B } }
  - name: absent-resource
    error: missing-file
    contract: |
      routes: [{ id: a, label: A }]
      resources: { r: { path: gone.md, role: asset, used_by: [{ kind: route, id: a }] } }
  - name: resource-outside-the-folder
    error: invalid-path
    files:
      ../a.md: "a"
    contract: |
      routes: [{ id: a, label: A }]
      resources: { r: { path: ../a.md, role: asset, used_by: [{ kind: route, id: a }] } }
  - name: absent-source-file
    error: missing-file
    contract: |
      code: { k: { language: sh, kind: example, source: { file: gone.sh } } }
  - name: source-file-differs-from-its-resource
    error: invalid-path
    at: "code"
    files:
      a.md: "# A\n"
    contract: |
      resources: { r: { path: a.md, role: script } }
      code: { k: { language: sh, kind: example, source: { file: ./a.md, from_resource: r } } }
  - name: absent-ledger
    error: missing-file
    contract: |
      dependencies: { dependency_ledger: { kind: file, path: ledger.txt } }
  - name: empty-ledger
    error: empty-value
    files:
      deps.toml: ""
    contract: |
      dependencies: { d: { kind: file, check: { path: deps.toml } } }
