//! Whether the user's readline set-up asks for vi keys.

use std::path::Path;

use crate::files;
use crate::paths::{Paths, env_path};

const SYSTEM_FILE: &str = "/etc/inputrc";
/// It ends a file that includes itself.
const MAX_INCLUDES: usize = 20;

pub fn asks_for_vi(paths: &Paths) -> bool {
    let own = env_path("INPUTRC").unwrap_or_else(|| paths.home.join(".inputrc"));
    let file = if own.is_file() { &own } else { Path::new(SYSTEM_FILE) };
    let mut reader = Reader { paths, is_vi: false, includes: 0 };
    reader.include(file);
    reader.is_vi
}

struct Reader<'a> {
    paths: &'a Paths,
    is_vi: bool,
    includes: usize,
}

impl Reader<'_> {
    fn include(&mut self, file: &Path) {
        self.includes += 1;
        if self.includes <= MAX_INCLUDES
            && let Ok(Some(text)) = files::read_text(file)
        {
            self.read(&text);
        }
    }

    fn read(&mut self, text: &str) {
        let mut conditions = Vec::new();
        for line in text.split(['\n', '\r']) {
            let lower = line.to_lowercase();
            let applies = conditions.iter().all(|holds| *holds);
            match lower.split_whitespace().collect::<Vec<_>>()[..] {
                ["$if", ref test @ ..] => conditions.push(self.holds(&test.concat())),
                ["$else", ..] => {
                    if let Some(holds) = conditions.last_mut() {
                        *holds = !*holds;
                    }
                }
                ["$endif", ..] => drop(conditions.pop()),
                ["$include", ..] if applies => {
                    let name = line.trim().split_once(char::is_whitespace).unwrap_or_default().1;
                    self.include(&self.paths.expand(name.trim(), &self.paths.home));
                }
                ["set", "editing-mode", mode, ..] if applies => self.is_vi = mode == "vi",
                _ => {}
            }
        }
    }

    /// Any other test is about a program, such as `$if Bash`, or about readline itself.
    fn holds(&self, test: &str) -> bool {
        test == "codexa" || test == if self.is_vi { "mode=vi" } else { "mode=emacs" }
    }
}
