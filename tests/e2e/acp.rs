//! What is particular to agents that speak ACP.
