//! What outlasts a conversation (memory and skills), the gates, and use from inside an agent.

pub mod activity;
pub mod gates;
pub mod memory;
pub mod setup;
pub mod shelf;
pub mod skills;
