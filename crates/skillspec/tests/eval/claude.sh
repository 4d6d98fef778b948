#!/bin/sh
# Stands in for Claude Code. It sends the hook the events that the client would, and prints the client's
# own. What the agent does is in ~/agent.sh, which has `activate` and `run`, and may set $answer.
prompt=$(cat)
case $* in *--tools*) printf '%s\n' "$prompt" >> ~/judged; exec cat ~/judge.json ;; esac
printf '%s\n' "$*" >> ~/started
while [ $# -gt 1 ] && [ "$1" != --settings ]; do shift; done
hook=$(grep -o 'hook run claude\( --mode observe\)\{0,1\}' "$2" | head -n 1)
answer=Done. calls=0

quoted() { printf '"%s"' "$(printf %s "$1" | tr '\n' ' ' | sed 's/\\/\\\\/g; s/"/\\"/g')"; }
send() {
    [ -z "$hook" ] || printf '{"session_id":"s","cwd":"%s","hook_event_name":%s}' "$PWD" "$1" |
        skillspec $hook | tee -a ~/told
}
# Fails if the hook denies the call of the tool $1 with the input $2.
begin() {
    calls=$((calls + 1))
    call="\"tool_name\":\"$1\",\"tool_input\":$2,\"tool_use_id\":\"call-$calls\""
    printf '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"%s","input":%s}]}}\n' "$1" "$2"
    ! send "\"PreToolUse\",$call" | grep -q '"permissionDecision"'
}
activate() {
    [ -d ".claude/skills/$1" ] && begin Skill "{\"skill\":\"$1\"}" &&
        send "\"PostToolUse\",$call,\"tool_response\":{}" > /dev/null
}
run() {
    begin Bash "{\"command\":$(quoted "$1")}" || return
    if CLAUDE_CODE_SESSION_ID=s sh -c "$1" >> ~/printed 2>&1
    then send "\"PostToolUse\",$call,\"tool_response\":{\"interrupted\":false}"
    else send "\"PostToolUseFailure\",$call,\"error\":\"Exit code 1\""
    fi > /dev/null
}

echo '{"type":"system","subtype":"init","model":"scripted"}'
send '"SessionStart","source":"startup"' > /dev/null
send "\"UserPromptSubmit\",\"prompt\":$(quoted "$prompt")" > /dev/null
. ~/agent.sh
send '"Stop"' | grep -q '"block"' && send '"Stop","stop_hook_active":true' > /dev/null
printf '{"type":"result","subtype":"success","result":%s,"total_cost_usd":0.25,%s}\n' "$(quoted "$answer")" \
    '"usage":{"input_tokens":100,"cache_read_input_tokens":30,"output_tokens":20}'
