#!/bin/sh
# run.sh CLIENT EVENT: passes a hook event to skillspec. Copilot uses Claude Code's entries, and
# skillspec tells the two apart by the event.
if command -v skillspec >/dev/null 2>&1; then
    exec skillspec hook run "$1" --plugin
fi

# Without the program nothing is enforced. The first session says so, and leaves a mark.
cat >/dev/null
[ "$2" = SessionStart ] || exit 0
data="${CLAUDE_PLUGIN_DATA:-${XDG_CACHE_HOME:-$HOME/.cache}/skillspec-plugin}"
[ ! -e "$data/told" ] || exit 0
mkdir -p "$data" 2>/dev/null && touch "$data/told" 2>/dev/null

message="The skillspec plugin does nothing, because the skillspec program is not on PATH."
if [ -n "${COPILOT_CLI:-}" ]; then
    # Copilot shows the user no message from a hook, so the agent passes it on.
    printf '{"additionalContext": "Tell the user this: %s"}\n' "$message"
else
    printf '{"systemMessage": "%s"}\n' "$message"
fi
