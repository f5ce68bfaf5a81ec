//! The update check and `codexa update`, against a loopback registry.
