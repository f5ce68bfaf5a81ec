//! Snapshots of the workspace, in a git store of our own.
