//! Listing, searching, exporting and pruning stored sessions.
