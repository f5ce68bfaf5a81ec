//! What the adapters of agents with no sandbox of their own share.
