//! `codexa exec`: one turn, in pipes and as JSON.
