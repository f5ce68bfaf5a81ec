use super::Driver;
pub static DRIVER: Driver = Driver {
    label: "Codex",
    program: "codex",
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
pub fn may_be_signed_in(_: &crate::config::Config) -> bool {
    true
}
