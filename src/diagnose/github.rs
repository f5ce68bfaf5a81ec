//! Whether work in this repository can be published with `git` and `gh`.

use std::path::Path;
use std::sync::Arc;

use super::{Check, Diagnosis, Health, ask, in_time, run, try_writing};
use crate::config::Config;
use crate::git;

pub async fn github(config: &Arc<Config>) -> Diagnosis {
    let folder = &config.workspace;
    let origin = in_time("git", git::origin_url(folder)).await.ok();
    let (gh, reach, write) =
        tokio::join!(gh(folder), reach(origin.as_deref(), folder), write(folder));
    let repository = origin.as_deref().and_then(repository_in);
    let place = match &repository {
        Some(name) => Check::new("repository", Health::Pass, name),
        None => Check::new("repository", Health::Fail, "origin is not a repository on github.com")
            .remedy("make one with `gh repo create`, or run `git remote set-url origin URL`"),
    };
    let checks = vec![gh, reach, write, place];
    match repository {
        Some(name) if checks.iter().all(|check| check.status != Health::Fail) => {
            Diagnosis::new(checks, Ok(&format!("You can publish to {name} with git and gh.")))
        }
        _ => Diagnosis::new(checks, Err("You cannot publish to GitHub from here yet.")),
    }
}

/// Only the scopes are taken from what `gh` prints, which includes part of the token.
async fn gh(folder: &Path) -> Check {
    let version = match ask("gh", &["--version"], folder).await {
        Ok(printed) => printed.lines().next().map(str::to_owned),
        Err(problem) => {
            return Check::new("gh", Health::Fail, problem)
                .remedy("install the GitHub CLI, then run `gh auth login`");
        }
    };
    let check = match run("gh", &["auth", "status", "--hostname", "github.com"], folder).await {
        Err(problem) => Check::new("gh", Health::Fail, problem).remedy("check the network"),
        Ok(output) if output.code != 0 => {
            Check::new("gh", Health::Fail, "not signed in to github.com")
                .remedy("run `gh auth login`")
        }
        // Older versions print this on stderr.
        Ok(output) => match has_repo_scope(&format!("{}\n{}", output.text(), output.stderr)) {
            Some(true) => Check::new("gh", Health::Pass, "signed in, with the repo scope"),
            Some(false) => Check::new("gh", Health::Fail, "signed in, without the repo scope")
                .remedy("run `gh auth refresh --scopes repo`"),
            None => Check::new("gh", Health::Warn, "signed in, with a token that lists no scopes")
                .remedy("check that it may write this repository's contents and pull requests"),
        },
    };
    check.details(version)
}

/// For the active account, which is listed first.
fn has_repo_scope(status: &str) -> Option<bool> {
    let active = status.split("Logged in to").nth(1).unwrap_or(status);
    let (_, scopes) = active.lines().find_map(|line| line.split_once("Token scopes:"))?;
    Some(scopes.split([',', '\'', ' ']).any(|scope| scope == "repo"))
}

async fn reach(origin: Option<&str>, folder: &Path) -> Check {
    let Some(origin) = origin else {
        return Check::new("origin", Health::Fail, "there is no remote named origin")
            .remedy("run `git remote add origin URL` in a repository");
    };
    match in_time("git", git::reach_origin(folder)).await {
        Ok(()) => Check::new("origin", Health::Pass, format!("{} answers", without_user(origin))),
        Err(problem) => {
            Check::new("origin", Health::Fail, format!("cannot reach {}", without_user(origin)))
                .details([without_user(&problem)])
                .remedy(
                    "check the network and the address; `gh auth setup-git` gives git your sign-in",
                )
        }
    }
}

/// A token can stand in a URL as the user's name.
fn without_user(text: &str) -> String {
    let hide = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest)),
        None => word.to_owned(),
    };
    text.split(' ').map(hide).collect::<Vec<_>>().join(" ")
}

/// `OWNER/NAME`, from an address in any of git's forms.
fn repository_in(origin: &str) -> Option<String> {
    let address = origin.split_once("://").map_or(origin, |(_, rest)| rest);
    let (host, path) = address.rsplit('@').next()?.split_once([':', '/'])?;
    let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let name = parts.next()?;
    let owner = parts.next()?;
    let hosts = ["github.com", "www.github.com", "ssh.github.com"];
    hosts.contains(&host.to_lowercase().as_str()).then(|| format!("{owner}/{name}"))
}

async fn write(folder: &Path) -> Check {
    let folders = match in_time("git", git::own_folders(folder)).await {
        Ok(folders) => folders,
        Err(problem) => {
            return Check::new(".git", Health::Fail, problem)
                .remedy("run `git init`, or start in a repository");
        }
    };
    if let Some(lock) =
        folders.first().map(|own| own.join("index.lock")).filter(|lock| lock.exists())
    {
        return Check::new(".git", Health::Fail, format!("{} exists", lock.display()))
            .remedy("wait for the other git command to end; if none runs, delete that file");
    }
    let needed =
        folders.iter().flat_map(|git| [git.clone(), git.join("objects"), git.join("refs")]);
    match needed.filter(|path| path.is_dir()).try_for_each(|path| try_writing(&path)) {
        Ok(()) => Check::new(".git", Health::Pass, "writable, and not locked"),
        Err(problem) => Check::new(".git", Health::Fail, problem)
            .remedy("check its permissions, or the sandbox around Codexa"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_repository_is_read_from_every_form_of_address() {
        for (origin, found) in [
            ("git@github.com:own/name.git", true),
            ("https://x:y@GitHub.com/own/name/", true),
            ("ssh://git@ssh.github.com:443/own/name.git", true),
            ("https://github.com.example.test/own/name", false),
            ("/srv/github.com/own/name", false),
        ] {
            assert_eq!(repository_in(origin).as_deref(), found.then_some("own/name"), "{origin}");
        }
    }

    #[test]
    fn only_the_active_accounts_whole_scope_counts() {
        for (status, has) in [
            ("Logged in to a\n- Token scopes: 'gist', 'repo'", Some(true)),
            ("Logged in to a\n- Token scopes: gist, repo", Some(true)),
            ("Logged in to a\n- Token scopes: 'public_repo', 'repo:status'", Some(false)),
            ("Logged in to a\nLogged in to b\n- Token scopes: 'repo'", None),
        ] {
            assert_eq!(has_repo_scope(status), has, "{status}");
        }
    }
}
