//! Agents that die, stall or misbehave, and signals.
