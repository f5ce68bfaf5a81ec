//! What outlasts a conversation (memory and skills), the gates, and use from inside an agent.

pub mod memory;
