//! Choosing a provider, handoff and failover.
