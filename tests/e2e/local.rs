//! The local route: OpenAI-compatible servers and our own tools.
