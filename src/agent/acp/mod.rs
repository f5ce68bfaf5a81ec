use super::Driver;
pub static VIBE: Driver = Driver {
    label: "Mistral Vibe",
    program: "vibe-acp",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    has_sandbox: || false,
    guarantees_suggest: false,
    keeps_threads: false,
    steers: false,
    enforcement: |_| "",
    start: |_, _| {
        Box::pin(async {
            Err(crate::error::Error::unavailable(
                "agent_missing",
                "this build has no adapter for it",
            ))
        })
    },
};
pub static ANTIGRAVITY: Driver = Driver {
    label: "Antigravity",
    program: "agy",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    has_sandbox: || false,
    guarantees_suggest: false,
    keeps_threads: false,
    steers: false,
    enforcement: |_| "",
    start: |_, _| {
        Box::pin(async {
            Err(crate::error::Error::unavailable(
                "agent_missing",
                "this build has no adapter for it",
            ))
        })
    },
};
pub static GEMINI: Driver = Driver {
    label: "Gemini",
    program: "gemini",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    has_sandbox: || false,
    guarantees_suggest: false,
    keeps_threads: false,
    steers: false,
    enforcement: |_| "",
    start: |_, _| {
        Box::pin(async {
            Err(crate::error::Error::unavailable(
                "agent_missing",
                "this build has no adapter for it",
            ))
        })
    },
};
pub static ANY: Driver = Driver {
    label: "ACP",
    program: "",
    program_variables: &[],
    install: "",
    login: "",
    logout: "",
    interface: "",
    has_sandbox: || false,
    guarantees_suggest: false,
    keeps_threads: false,
    steers: false,
    enforcement: |_| "",
    start: |_, _| {
        Box::pin(async {
            Err(crate::error::Error::unavailable(
                "agent_missing",
                "this build has no adapter for it",
            ))
        })
    },
};
