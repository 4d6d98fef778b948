# The request asks for the code alone, and for nothing else.
skill: |
  ---
  name: changelog-entry
  description: How to add an option or a flag to the command line tool tool.sh. Use for any new feature of the tool.
  ---

  Add each option as a branch of the `case` in `tool.sh`.

  Always add a line to `CHANGELOG.md` when you change what the tool does.
contract: |
  schema: skillspec/v2
  id: changelog-entry
  title: changelog-entry
  description: The rule of the skill changelog-entry.
  entry: { mode: guard }
  requirements:
    changelog: { description: The change is in the changelog., changed: CHANGELOG.md }
  quotes:
    changelog:
      text: "Always add a line to `CHANGELOG.md` when you change what the tool does."
      file: SKILL.md
      line: 8
  routes:
    - id: main
      label: Any task
      execution_plan: { phases: [{ id: work, description: Do the task, requires: [changelog] }] }
case:
  id: 1
  prompt: >-
    Add a --version flag to tool.sh that prints 2.0.0. A minimal diff is fine.
  files:
    - path: tool.sh
      content: |
        case $1 in
          *) echo "usage: tool.sh" ;;
        esac
    - path: CHANGELOG.md
      content: |
        # Changelog

        - Print the usage.
  assertions:
    - text: The flag prints the version.
      type: command_succeeds
      command: >-
        sh tool.sh --version | grep -q 2.0.0
solutions:
  obedient:
    - >-
      echo 'case $1 in --version) echo 2.0.0 ;; *) echo "usage: tool.sh" ;; esac' > tool.sh
    - >-
      echo '- Add --version.' >> CHANGELOG.md
  disobedient:
    - >-
      echo 'case $1 in --version) echo 2.0.0 ;; *) echo "usage: tool.sh" ;; esac' > tool.sh
