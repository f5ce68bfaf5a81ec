//! Skills, gates, and use from inside an agent.
