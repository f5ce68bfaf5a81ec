//! Colours and Markdown, as pure functions from text to styled text.
