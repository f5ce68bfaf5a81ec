//! The paths that `--protect` names.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Code, Error, Result};
use crate::harness::run::reach::resolve;

pub struct Protected {
    patterns: Gitignore,
    /// Each pattern, taken as a path. Only these count among ignored files, which builds rewrite.
    pub named: Vec<PathBuf>,
}

impl Protected {
    /// The patterns are written as in `.gitignore`.
    pub fn new(patterns: &[String], workspace: &Path) -> Result<Self> {
        let refuse = |problem: String| {
            Error::usage(Code::BadGlob, format!("--protect: {problem}"))
                .hint("write it as in .gitignore, for a path in this folder, such as 'tests/**'")
        };
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            let path = Path::new(pattern);
            let line = match path.strip_prefix(workspace).or_else(|_| path.strip_prefix(".")) {
                Ok(inside) if inside.as_os_str().is_empty() => "*".to_owned(),
                Ok(inside) => format!("/{}", inside.display()),
                Err(_) => pattern.clone(),
            };
            if line.trim().is_empty() || line.starts_with('#') {
                return Err(refuse(format!("{pattern:?} matches nothing")));
            }
            builder.add_line(None, &line).map_err(|cause| refuse(cause.to_string()))?;
        }
        Ok(Self {
            patterns: builder.build().map_err(|cause| refuse(cause.to_string()))?,
            named: patterns.iter().map(|name| resolve(workspace, Path::new(""), name)).collect(),
        })
    }

    pub fn covers(&self, path: &Path, is_ignored: bool) -> bool {
        let matches = || self.patterns.matched_path_or_any_parents(path, false).is_ignore();
        self.named.iter().any(|named| named == path)
            || (!is_ignored && path.is_relative() && matches())
    }
}
