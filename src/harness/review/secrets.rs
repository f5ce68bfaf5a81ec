//! What of a diff a reviewer may see.

use std::path::Path;

use crate::agent::Setup;
use crate::event::Event;
use crate::text;

const HEADER: &str = "diff --git ";
const SECRET_NAMES: [&str; 12] = [
    ".envrc",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "credentials",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const SECRET_ENDINGS: [&str; 7] = [".env", ".jks", ".key", ".p12", ".pem", ".pfx", ".tfstate"];
const TEMPLATE_ENDINGS: [&str; 4] = [".dist", ".example", ".sample", ".template"];

/// The diff without the files that hold secrets, and a notice that names them. Its paths start at `root`.
pub fn without_secrets(diff: &str, setup: &Setup, root: &Path) -> (String, Option<Event>) {
    let is_withheld = |name: &str| holds_secrets(name) || setup.denies_reading(&root.join(name));
    let mut kept = String::new();
    let mut left_out: Vec<&str> = Vec::new();
    let mut is_skipping = false;
    for line in diff.split_inclusive('\n') {
        if let Some(names) = line.strip_prefix(HEADER) {
            let withheld = names_in(names.trim_end()).into_iter().find(|name| is_withheld(name));
            is_skipping = withheld.is_some();
            if let Some(name) = withheld {
                kept.extend([line, "(left out: it may hold secrets)\n"]);
                left_out.push(name);
            }
        }
        if !is_skipping {
            kept.push_str(line);
        }
    }
    let notice = format!("not sent to the model, as it may hold secrets: {}", left_out.join(", "));
    (text::mask_known(&kept), (!left_out.is_empty()).then(|| Event::warning(notice)))
}

/// The old and the new name in a file's header, each of which may be quoted and have a prefix such as `a/`.
fn names_in(header: &str) -> Vec<&str> {
    let middle = [" b/", " \"b/"].iter().find_map(|gap| header.find(gap));
    let Some(middle) = middle.or_else(|| header.rfind(' ')) else { return Vec::new() };
    let name = |part| {
        let name = str::trim_matches(part, '"');
        let prefixed = name.split_once('/').filter(|(prefix, _)| prefix.len() == 1);
        prefixed.map_or(name, |(_, rest)| rest)
    };
    vec![name(&header[..middle]), name(&header[middle + 1..])]
}

fn holds_secrets(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    (SECRET_NAMES.contains(&name.as_str()) || name.starts_with(".env.") || ends_in(&SECRET_ENDINGS))
        && !ends_in(&TEMPLATE_ENDINGS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_files_are_known_by_either_name_however_it_is_written() {
        for (header, secret) in [
            ("a/.env b/.env", true),
            ("a/my app/.env.local b/my app/.env.local", true),
            (r#""a/caf\303/prod.env" "b/caf\303/prod.env""#, true),
            ("a/id_rsa b/notes.txt", true),
            ("i/tls.key w/tls.key", true),
            (".env .env", true),
            ("a/.env.example b/.env.example", false),
            ("a/src/env.rs b/src/env.rs", false),
        ] {
            assert_eq!(names_in(header).into_iter().any(holds_secrets), secret, "{header}");
        }
    }
}
