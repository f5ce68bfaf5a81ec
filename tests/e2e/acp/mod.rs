//! ACP agents: the real ones, and a stand-in for what they cannot show.

mod departures;
mod more_agents;
mod protocol;
mod stand_in;
mod vibe;
