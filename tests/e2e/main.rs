//! End-to-end tests of the built binary. `support` explains how to write one.
#![cfg(unix)]

mod common;
mod support;

mod acp;
mod architecture;
mod arguments;
mod claude;
mod codex;
mod completions;
mod config;
mod conformance;
mod diagnose;
mod endurance;
mod exec;
mod failover_limits;
mod faults;
mod gates;
mod integration;
mod jobs;
mod local;
mod locate;
mod memory;
mod own_setup;
mod plan;
mod processes;
mod providers;
mod rejoin;
mod release;
mod review;
mod run;
mod safety;
mod schema;
mod search;
mod sessions;
mod shell;
mod skills;
mod stopping;
mod stories;
mod trace;
mod undo;
mod update;
mod upgrade;
