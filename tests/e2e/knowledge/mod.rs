//! Memory, skills, gates and use from inside an agent.
