//! End-to-end tests of the built binary. `support` explains how to write one.
#![cfg(unix)]

mod support;

mod acp;
mod claude;
mod codex;
mod config;
mod conformance;
mod diagnose;
mod endurance;
mod evidence;
mod exec;
mod faults;
mod knowledge;
mod local;
mod locate;
mod providers;
mod sessions;
mod shell;
mod structured;
mod update;
