//! A key can look like anything, so a command line or URL shows only the parts that are known to be something else.

use std::path::Path;

use reqwest::Url;

use crate::text::{self, MASK};

/// Programs whose first argument names the package or script to run.
const LAUNCHERS: [&str; 13] = [
    "npx", "npm", "pnpm", "yarn", "bun", "bunx", "node", "deno", "uv", "uvx", "pipx", "python",
    "python3",
];
/// Their own words and flags, none of which takes a secret.
const LAUNCHER_WORDS: [&str; 11] =
    ["run", "exec", "dlx", "tool", "-y", "--yes", "-q", "-m", "-i", "--rm", "--from"];

pub fn command(words: &[String]) -> Vec<String> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let stem = Path::new(program).file_stem().unwrap_or_default();
    let mut package_is_next = LAUNCHERS.iter().any(|launcher| stem == *launcher);
    let mut may_be_a_value = false;
    let mut shown = vec![assignment(program).unwrap_or_else(|| program.clone())];
    for word in arguments {
        let after_flag = std::mem::take(&mut may_be_a_value);
        shown.push(if LAUNCHER_WORDS.contains(&word.as_str()) {
            word.clone()
        } else if is_flag(word) {
            may_be_a_value = true;
            word.clone()
        } else if word.contains("://") && Url::parse(word).is_ok() {
            url(word)
        } else if !after_flag
            && (std::mem::take(&mut package_is_next) && is_name(word) || is_path(word))
        {
            word.clone()
        } else {
            assignment(word).unwrap_or_else(|| MASK.to_owned())
        });
    }
    shown.iter().map(|word| text::KNOWN_SECRET.replace_all(word, MASK).into_owned()).collect()
}

fn is_flag(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-'),
        // More letters could be the value, as in `-psecret`.
        None => word.len() == 2 && word.starts_with('-'),
    }
}

fn is_name(word: &str) -> bool {
    !word.starts_with('-')
        && word.chars().all(|letter| letter.is_alphanumeric() || "@/\\:._-".contains(letter))
}

/// A key in base64 can start with a slash too, but is not in lower case.
fn is_path(word: &str) -> bool {
    let starts = ["/", "./", "../", "~/"].iter().any(|start| word.starts_with(start));
    Path::new(word).exists() || (starts && is_name(word) && word == word.to_lowercase())
}

/// `NAME=VALUE` or `--flag=VALUE`, without the value. Base64 ends in `=`, and so has none.
fn assignment(word: &str) -> Option<String> {
    let (name, value) = word.split_once('=')?;
    let is_variable = name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
    let named = (is_flag(name) || is_variable) && !value.trim_matches('=').is_empty();
    Some(if named { format!("{name}={MASK}") } else { MASK.to_owned() })
}

/// The scheme, the host, and the usual words of the path.
pub fn url(typed: &str) -> String {
    let Some(url) = Url::parse(typed).ok().filter(Url::has_host) else { return MASK.to_owned() };
    let usual = |part: &&str| ["", "mcp", "sse", "api", "v1", "v2"].contains(part);
    let path: Vec<&str> =
        url.path().split('/').map(|part| Some(part).filter(usual).unwrap_or(MASK)).collect();
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let query = url.query().map(|_| format!("?{MASK}")).unwrap_or_default();
    format!(
        "{}://{}{port}{}{query}",
        url.scheme(),
        url.host_str().unwrap_or_default(),
        path.join("/")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(line: &str) -> String {
        command(&shlex::split(line).unwrap()).join(" ").replace(MASK, "*")
    }

    #[test]
    fn what_names_the_server_is_shown() {
        for line in [
            "npx -y @scope/server-files@1.2 /home/user",
            "uv run server.py --verbose",
            "/opt/bin/serve https://host.test:8443/mcp",
        ] {
            assert_eq!(masked(line), line);
        }
    }

    #[test]
    fn a_secret_is_hidden_wherever_it_stands() {
        for (line, shown) in [
            ("serve hush", "serve *"),
            ("npx pkg hush", "npx pkg *"),
            ("npx --token hush pkg", "npx --token * pkg"),
            ("serve --key=hush -phush -k /hush", "serve --key=* * -k *"),
            ("docker run -e TOKEN=hush", "docker run -e TOKEN=*"),
            ("KEY=hush serve", "KEY=* *"),
            ("serve HUSH== /Hu5h/x 'X-Auth: hush' '{\"k\":\"hush\"}'", "serve * * * *"),
            ("sh -c 'serve hush'", "sh -c *"),
            (
                "serve postgres://me:hush@db/hush https://hush@h.test/s/hush/mcp?k=hush#hush",
                "serve postgres://db/* https://h.test/*/*/mcp?*",
            ),
        ] {
            assert_eq!(masked(line), shown);
        }
    }
}
