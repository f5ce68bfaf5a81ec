# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_codexa_global_optspecs
    string join \n script no-clear continue resume= provider= m/model= reasoning= mode= sandbox= add-dir= yolo fallback= timeout= no-stdin instructions= ephemeral profile= c/config= C/cd= plain color= json v/version h/help
end

function __fish_codexa_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_codexa_global_optspecs) -- $cmd 2>/dev/null
    or return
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

complete -c codexa -n "__fish_codexa_needs_command" -l resume -d 'Go on with a session; any unique start of its id will do' -r
complete -c codexa -n "__fish_codexa_needs_command" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_needs_command" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_needs_command" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_needs_command" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_needs_command" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_needs_command" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_needs_command" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_needs_command" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_needs_command" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_needs_command" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_needs_command" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_needs_command" -l script -d 'Take one shell input from each line of stdin'
complete -c codexa -n "__fish_codexa_needs_command" -l no-clear -d 'Accepted for the original Codexa\'s users; the screen is never cleared'
complete -c codexa -n "__fish_codexa_needs_command" -l continue -d 'Go on with the newest session in this folder'
complete -c codexa -n "__fish_codexa_needs_command" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_needs_command" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_needs_command" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_needs_command" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_needs_command" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_needs_command" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_needs_command" -a "exec" -d 'Run one turn and exit'
complete -c codexa -n "__fish_codexa_needs_command" -a "plan" -d 'Plan a task without changing anything, as Markdown, JSON or stories'
complete -c codexa -n "__fish_codexa_needs_command" -a "review" -d 'Review the uncommitted changes, a branch, or a diff on stdin'
complete -c codexa -n "__fish_codexa_needs_command" -a "sessions" -d 'List, read, search, export and prune this folder\'s conversations'
complete -c codexa -n "__fish_codexa_needs_command" -a "discuss" -d 'Hand the terminal to the agent\'s own interface'
complete -c codexa -n "__fish_codexa_needs_command" -a "doctor" -d 'Check the agents, the sandbox, git and the config, and give remedies'
complete -c codexa -n "__fish_codexa_needs_command" -a "inspect" -d 'List your config files, MCP servers, known projects and past Codex sessions'
complete -c codexa -n "__fish_codexa_needs_command" -a "models" -d 'List an agent\'s models and their reasoning levels'
complete -c codexa -n "__fish_codexa_needs_command" -a "config" -d 'Show the config, or trust this project'
complete -c codexa -n "__fish_codexa_needs_command" -a "update" -d 'Install a newer Codexa'
complete -c codexa -n "__fish_codexa_needs_command" -a "completions" -d 'Print a completion script'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l prompt -d 'The prompt, as a flag' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s i -l image -d 'Attach an image; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l output-schema -d 'Answer with JSON that this JSON Schema accepts' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s o -l output-last-message -d 'Also write the last message to this file' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l codexa-prompt-policy -d 'Whether working rules go ahead of the prompt' -r -f -a "raw\t''
wrapped\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l resume -d 'Go on with a session; any unique start of its id will do' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l timing -l benchmark-diagnostics -d 'Print how long each phase took, on stderr'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l skip-git-repo-check -d 'Accepted for scripts written for Codex; no repository is needed'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l continue -d 'Go on with the newest session in this folder'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand exec" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l prd -d 'Write the plan as stories for `codexa run --prd`' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l force -d 'Replace the --prd file if it exists'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand plan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l base -d 'Also review the commits since this branch left REF. Stdin is then not read' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand review" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand review" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand review" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand review" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand review" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand review" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -f -a "list" -d 'List the newest; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -f -a "show" -d 'Print a conversation as it appeared'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -f -a "search" -d 'Find the conversations with a turn that holds all of these words'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -f -a "export" -d 'Print a conversation as Markdown'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export prune" -f -a "prune" -d 'Delete old sessions and checkpoints of this folder'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s o -l output -d 'Write it to this file instead' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l older-than -d 'Delete what has not been used for this many days' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l keep -d 'Keep at least this many of the newest sessions' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l limit -d 'How many to list' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l dry-run -d 'Only say what would be deleted'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand discuss" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l provider -l agent -d 'The agent to ask' -r
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l tools -d 'Also ask the agent for its tools'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand inspect" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand models" -l provider -l agent -d 'The agent to ask [default: the active one]' -r
complete -c codexa -n "__fish_codexa_using_subcommand models" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand models" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand models" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand models" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand models" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand models" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand models" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand models" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -f -a "show" -d 'Show each value with the layer that it came from; this is the default'
complete -c codexa -n "__fish_codexa_using_subcommand config; and not __fish_seen_subcommand_from show trust" -f -a "trust" -d 'Let this project\'s files choose programs, checks and permissions'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l provider -l agent -d 'codex, claude, vibe, antigravity, local, or a named agent' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s m -l model -d 'The model, by the agent\'s name for it' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l reasoning -d 'The reasoning level, such as low, medium, high or xhigh' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l mode -d 'What the agent may do unasked [default: full-auto]' -r -f -a "suggest\t'No write of any kind'
auto-edit\t'Edits run unasked; a command asks unless an OS sandbox confines it'
full-auto\t'Edits and commands run unasked; leaving the sandbox or the workspace asks'"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l sandbox -d 'What commands may write; an agent with no sandbox is refused' -r -f -a "read-only\t''
workspace-write\t''
danger-full-access\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l add-dir -d 'Another writable folder; repeatable' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l fallback -d 'Agents that take over after a rate limit or an outage' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l timeout -d 'End a turn after this long; 0 is no limit' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l instructions -d 'Add this to the system prompt' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l yolo -d 'Lift the sandbox and every approval'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l no-stdin -d 'Do not read piped stdin'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l ephemeral -d 'Save nothing: no session, history or checkpoint'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand config; and __fish_seen_subcommand_from trust" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand update" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand update" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand update" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand update" -l check -d 'Only say whether there is one'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand update" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand update" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand update" -s h -l help -d 'Print help'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l profile -d 'Load a config profile' -r
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s c -l config -d 'Set a config key for this run; repeatable' -r
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s C -l cd -d 'Work in this folder' -r -F
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l plain -d 'Write no escape byte, as with TERM=dumb'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -l json -d 'Print JSON: one event a line for a turn, and otherwise one value'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s v -l version -d 'Print the version'
complete -c codexa -n "__fish_codexa_using_subcommand completions" -s h -l help -d 'Print help'
