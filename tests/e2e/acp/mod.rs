//! ACP agents: the real Vibe, and a stand-in for those that cannot be installed.

mod protocol;
mod stand_in;
mod vibe;
