# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_codexa_global_optspecs
    string join \n script no-clear continue resume= provider= m/model= reasoning= mode= sandbox= add-dir= yolo fallback= timeout= no-stdin instructions= ephemeral profile= c/config= C/cd= plain q/quiet color= json v/version h/help
end

function __fish_codexa_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_codexa_global_optspecs) -- $cmd 2>/dev/null
    or return 0
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_codexa_using_subcommand
    set -l cmd (__fish_codexa_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c codexa -n "__fish_codexa_needs_command" -l resume -d 'Continue the session whose id starts with this, also one of Codex or Claude Code; with no id, pick one' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_needs_command" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_needs_command" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_needs_command" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_needs_command" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l script -d 'Take one shell input from each line of stdin'
complete -c codexa -n "__fish_codexa_needs_command" -l no-clear -d 'Accepted for the original Codexa\'s users; the screen is never cleared'
complete -c codexa -n "__fish_codexa_needs_command" -l continue -d 'Continue the newest session in this folder; the shell takes the newest that a shell had'
complete -c codexa -n "__fish_codexa_needs_command" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_needs_command" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_needs_command" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_needs_command" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_needs_command" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_needs_command" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_needs_command" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "exec" -d 'Run one turn and exit'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "run" -d 'Give an agent a task, and have it fix failures until your checks pass'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "resume" -d 'Continue a run, on the same agent thread'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "verify" -d 'Run a session\'s checks again, with no agent'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "runs" -d 'List this folder\'s runs and other sessions, newest first'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "status" -d 'Show a run\'s outcome and evidence'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "events" -d 'Print a run\'s log, one event a line'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "attach" -d 'Watch a run or a job until it ends, and answer its questions; Ctrl-C leaves it running'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "cancel" -d 'Stop a run from another terminal'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "jobs" -d 'List this folder\'s jobs, newest first'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "apply" -d 'Merge a job\'s work into the workspace'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "discard" -d 'Stop a job, and delete its work'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "checkpoint" -d 'Save the working tree, to compare with or restore later'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "checkpoints" -d 'List the checkpoints, newest first'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "diff" -d 'Show what the last turn or run changed'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "undo" -d 'Undo what the last turn or run changed'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "redo" -d 'Reverse the last undo or rewind'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "rewind" -d 'Take back a session\'s last turns: their files, and the conversation'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "bisect" -d 'Find the turn after which a check began to fail'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "plan" -d 'Plan a task without changing anything, as Markdown, JSON or stories'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "review" -d 'Review the uncommitted changes, a branch, a commit, or a diff on stdin'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "memory" -d 'Keep notes about this folder, which are sent to the agent when they are relevant to a prompt'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "skill" -d 'Turn a complete run into a skill, and test it with a replay'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "check" -d 'Check the changes, the package or a stored session: pass, fail or unknown'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "claim" -d 'Record what a subagent concluded; it never counts as verification'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "setup" -d 'Teach Codex or Claude Code to call Codexa from its own chat'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "sessions" -d 'List, read, search, export and delete this folder\'s sessions'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "discuss" -d 'Open the agent\'s own interface'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "doctor" -d 'Check the agents, the sandbox, git and the config, and suggest fixes'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "inspect" -d 'List your config files, MCP servers, known projects and past Codex sessions'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "models" -d 'List a provider\'s models and their reasoning levels'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "config" -d 'Show the config, or trust this project'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "update" -d 'Install a newer Codexa'
complete -c codexa -n "__fish_codexa_needs_command" -f -a "completions" -d 'Print a completion script'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l prompt -d 'The prompt, as a flag' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s i -l image -d 'Attach an image; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l output-schema -d 'Answer with JSON that this JSON Schema accepts' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s o -l output-last-message -d 'Also write the last message to this file' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l codexa-prompt-policy -d 'Send the prompt as it is (raw), or after a short list of working rules (wrapped)' -r -f -a "raw\t''
wrapped\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l resume -d 'Continue the session whose id starts with this, also one of Codex or Claude Code; with no id, pick one' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l timing -l benchmark-diagnostics -d 'Print how long each phase took, on stderr'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l skip-git-repo-check -d 'Accepted for scripts written for Codex; no repository is needed'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l continue -d 'Continue the newest session in this folder; the shell takes the newest that a shell had'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand run" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand run" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l race -d 'Give the task to these providers at once, each in its own copy, and apply the first complete result' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l escalate -d 'Give the task to these providers in turn, each from the original tree, until one completes it' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l setup -d 'Prepare each copy with this command, instead of copying ignored files' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l detached-as -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l verify -d 'A command that must exit with 0; repeatable. `auto` finds the project\'s usual one' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l protect -d 'A path that may not change without review, written as in .gitignore; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l check-timeout -d 'End a check after this long; 0 is no limit [default: 600]' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l max-repairs -d 'The most turns to spend on fixing failed checks [default: 3]' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l review-with -d 'Have this provider review the change once the checks pass' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l prd -d 'Work through the stories of this prd.json, in place of a prompt' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand run" -l iterations -d 'Stop after this many iterations, each one try at a story; 0 is no limit [default: 10]' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l delay -d 'Wait this long between iterations [default: 1000]' -r
complete -c codexa -n "__fish_codexa_using_subcommand run" -l on-error -d 'What to do when a story fails [default: skip]' -r -f -a "skip\t''
retry\t''
abort\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand run" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand run" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand run" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand run" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand run" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand run" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l isolate -d 'Work in a copy of the working tree, as a job, which `apply` merges'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l detach -d 'Print the id and continue in the background, even if this terminal closes'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l allow-test-changes -d 'Let the agent change tests and the checks\' own scripts'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l sandbox-checks -d 'Never run a check outside the sandbox, and give it no more network than the agent has'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l no-sandbox-checks -d 'Run the checks with your own permissions, outside the sandbox'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l commit -d 'Commit the work once it passes, without your own edits; with --prd, each story'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l no-commit -d 'Do not commit, even if Ralph\'s autoCommit is set'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l resume -d 'Accepted for Ralph\'s users; a loop always goes on where it stopped'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l headless -d 'Accepted for Ralph\'s users; there is no other interface'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand run" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l detached-as -r
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l verify -d 'A command that must exit with 0; repeatable. `auto` finds the project\'s usual one' -r
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l protect -d 'A path that may not change without review, written as in .gitignore; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l check-timeout -d 'End a check after this long; 0 is no limit [default: 600]' -r
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l max-repairs -d 'The most turns to spend on fixing failed checks [default: 3]' -r
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l review-with -d 'Have this provider review the change once the checks pass' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l detach -d 'Print the id and continue in the background, even if this terminal closes'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l allow-test-changes -d 'Let the agent change tests and the checks\' own scripts'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l sandbox-checks -d 'Never run a check outside the sandbox, and give it no more network than the agent has'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l no-sandbox-checks -d 'Run the checks with your own permissions, outside the sandbox'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l commit -d 'Commit the work once it passes, without your own edits; with --prd, each story'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand resume" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand verify" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand verify" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l verify -d 'A command that must exit with 0; repeatable. `auto` finds the project\'s usual one' -r
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l protect -d 'A path that may not change without review, written as in .gitignore; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l check-timeout -d 'End a check after this long; 0 is no limit [default: 600]' -r
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l ephemeral -d 'Save nothing'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l accept -d 'Accept what agents have done to tests and protected paths so far'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l allow-test-changes -d 'Let the agent change tests and the checks\' own scripts'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l sandbox-checks -d 'Never run a check outside the sandbox, and give it no more network than the agent has'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -l no-sandbox-checks -d 'Run the checks with your own permissions, outside the sandbox'
complete -c codexa -n "__fish_codexa_using_subcommand verify" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand runs" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand runs" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand runs" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand status" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand status" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand status" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand status" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand status" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand status" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand status" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand status" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand status" -l line -d 'Print one short line, for a prompt or a status bar'
complete -c codexa -n "__fish_codexa_using_subcommand status" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand events" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand events" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand events" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand events" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand events" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand events" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand events" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand events" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand events" -s f -l follow -d 'Wait for new events until the run ends'
complete -c codexa -n "__fish_codexa_using_subcommand events" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand attach" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand attach" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand attach" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand attach" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand attach" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand attach" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand attach" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand attach" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand attach" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -l reason -d 'A reason to record in the log' -r
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand cancel" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -l limit -d 'How many applied or discarded jobs to list; all others always are' -r
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand jobs" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand apply" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand apply" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand apply" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand apply" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand apply" -l skip -d 'Leave this file or folder out; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand apply" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand apply" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand apply" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand apply" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand apply" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand discard" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discard" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discard" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand discard" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discard" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand discard" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand discard" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand discard" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand discard" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoint" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand checkpoints" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand diff" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand diff" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l only -d 'Only this file or folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l skip -d 'Leave this file or folder out; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l all -d 'Show all that the session changed'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -l stat -d 'Print a line for each file, and no patch'
complete -c codexa -n "__fish_codexa_using_subcommand diff" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l only -d 'Only this file or folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l skip -d 'Leave this file or folder out; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s y -l yes -d 'Do not ask for confirmation'
complete -c codexa -n "__fish_codexa_using_subcommand undo" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand redo" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand redo" -l skip -d 'Leave this file or folder out; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand redo" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s y -l yes -d 'Do not ask for confirmation'
complete -c codexa -n "__fish_codexa_using_subcommand redo" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l skip -d 'Leave this file or folder out; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l session -d 'The session\'s id, or any unique prefix of it [default: the newest]' -r
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -l keep-files -d 'Take back only the conversation'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s y -l yes -d 'Do not ask for confirmation'
complete -c codexa -n "__fish_codexa_using_subcommand rewind" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l check-timeout -d 'End each try after this long, as a failure; 0 is no limit [default: 600]' -r
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -l no-sandbox-checks -d 'Run the check with your own permissions, outside the sandbox'
complete -c codexa -n "__fish_codexa_using_subcommand bisect" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l prd -d 'Write the plan as stories for `codexa run --prd`' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l force -d 'Replace the --prd file if it exists'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand review" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand review" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l base -d 'Also review the commits since this branch left REF. Stdin is then not read' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l commit -d 'Review this one commit. Stdin is then not read' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand review" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand review" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand review" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand review" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand review" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "add" -d 'Store one fact, with its secrets removed'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "list" -d 'List the newest entries; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "search" -d 'List the entries that contain any of these words, best match first'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "forget" -d 'Delete entries'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "curate" -d 'Merge duplicates, and report stale and conflicting entries'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "prune" -d 'Delete old entries'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and not __fish_seen_subcommand_from add list search forget curate prune import" -f -a "import" -d 'Import the memory of Codexus, without changing its folder'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l kind -d 'A one-word category of your choice' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l tags -l tag -d 'More words to find it by' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l source -d 'Where it comes from' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -l limit -d 'How many to list [default: 50, and all with --json]' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from forget" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -l dry-run -d 'Only say what would be merged'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from curate" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l before -d 'Delete entries from before this date or RFC 3339 time' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l older-than -d 'Delete entries older than this many days' -r
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l dry-run -d 'Only say what would be deleted'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand memory; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "propose" -d 'Have an agent draft a skill from a complete run'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "list" -d 'List this folder\'s skills; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "review" -d 'Print a skill, its replay and what blocks its promotion'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "replay" -d 'Have a fresh agent do the run\'s task with the skill, in a copy, under the run\'s checks'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "promote" -d 'Make a skill active, if a replay of its current text has passed'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "improve" -d 'Have an agent rewrite a skill, which then needs a new replay'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "export" -d 'Put an active skill where an agent finds it'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and not __fish_seen_subcommand_from propose list review replay promote improve export deprecate" -f -a "deprecate" -d 'Retire a skill, and remove its exported copies'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from propose" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from review" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l setup -d 'Prepare the copy with this command, instead of copying ignored files' -r
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from replay" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from promote" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l reason -d 'What should be better' -r
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from improve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l target -d 'The agent' -r -f -a "codex\t''
claude\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l scope -d 'Where to put it' -r -f -a "project\t'This project\'s files'
user\t'The agent\'s folder in your home, for every project'"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l force -d 'Overwrite a copy that you edited'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -l reason -d 'The reason, as a flag' -r
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand skill; and __fish_seen_subcommand_from deprecate" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -l gate -d 'Exit with 4 unless the result is pass'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -f -a "slop" -d 'Check the uncommitted changes for missing evidence, files out of scope, lost tests and placeholders'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -f -a "supply-chain" -d 'Check an npm or Cargo package, offline, for secrets, install scripts and unpinned dependencies'
complete -c codexa -n "__fish_codexa_using_subcommand check; and not __fish_seen_subcommand_from slop supply-chain ledger" -f -a "ledger" -d 'Validate a stored session against the published JSON Schema'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l scope -d 'The only files that may change; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l base -l since -d 'Also check the commits since this branch left REF' -r
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -l gate -d 'Exit with 4 unless the result is pass'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from slop" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l policy -d 'The policy file [default: .codexa/supply-chain-policy.json]' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -l gate -d 'Exit with 4 unless the result is pass'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from supply-chain" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -l gate -d 'Exit with 4 unless the result is pass'
complete -c codexa -n "__fish_codexa_using_subcommand check; and __fish_seen_subcommand_from ledger" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand claim" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand claim" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l role -d 'Who makes the claim, such as reviewer' -r
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -l list -d 'List the claims, and the turn ends that the notify hook recorded'
complete -c codexa -n "__fish_codexa_using_subcommand claim" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand setup" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand setup" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l scope -d 'Where to install [default: project; with --remove, both]' -r -f -a "project\t'This project\'s files'
user\t'The agent\'s folder in your home, for every project'"
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l always-on -d 'Also add a marked block to AGENTS.md or CLAUDE.md'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l notify-hook -d 'Also record the end of each Codex turn; a hook of your own still runs'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l force -d 'Overwrite a skill named codexa that you wrote or edited'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -l remove -d 'Remove the skill, the block and the hook'
complete -c codexa -n "__fish_codexa_using_subcommand setup" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "list" -d 'List the newest sessions; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "show" -d 'Print a session as it appeared'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "search" -d 'Find the sessions with a turn that contains all of these words'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "export" -d 'Print a session as Markdown'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "rm" -d 'Delete sessions; with no id, pick one and confirm'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export rm prune" -f -a "prune" -d 'Delete old sessions and checkpoints of this folder, and copies that were left over'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s o -l output -d 'Write it to this file instead' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from rm" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l older-than -d 'Delete what has not been used for this many days' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l keep -d 'Keep at least this many of the newest sessions' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l dry-run -d 'Only say what would be deleted'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l all -d 'List those of every folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l resume -d 'Continue the session whose id starts with this, also one of Codex or Claude Code; with no id, pick one' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l continue -d 'Continue the newest session in this folder; the shell takes the newest that a shell had'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l provider -l agent -d 'The provider to ask' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l tools -d 'Also ask the agent for its tools'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand models" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand models" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand models" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand models" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand models" -l provider -l agent -d 'The provider to ask [default: the active one]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand models" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand models" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand models" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand models" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand models" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -f -a "show" -d 'Show each value with the layer that it came from; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -f -a "trust" -d 'Let this project\'s files choose programs, checks and permissions'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l provider -l agent -d 'The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s m -l model -d 'The model, by the agent\'s name for it' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''
ultra\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l mode -d 'What the agent may do without asking [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits need no approval; commands do, unless an OS sandbox confines them'
full-auto\t'Edits and commands need approval only outside the sandbox or workspace'"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l add-dir -d 'Another writable folder; repeatable' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l fallback -d 'Providers that take over after a rate limit or an outage' -r -f -a "codex\t''
claude\t''
vibe\t''
antigravity\t''
local\t''
opencode\t''
gemini-cli\t''
qwen\t''
copilot\t''
kimi\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l timeout -d 'End a turn after this long; 0 is no limit' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l instructions -d 'Add this to the system prompt' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l yolo -d 'Turn off the sandbox and all approvals'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand update" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand update" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand update" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand update" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand update" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand update" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l check -d 'Only check for a newer version'
complete -c codexa -n "__fish_codexa_using_subcommand update" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l profile -d 'Load a config profile' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s c -l config -d 'Set a config key for this command; repeatable' -r -f
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s C -l cd -d 'Work in this folder' -r -f -a "(__fish_complete_directories)"
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l plain -d 'Write no escape sequences, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s q -l quiet -d 'Print only the answer and errors'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s h -l help -d 'Print help'
