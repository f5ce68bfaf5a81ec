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
    let repository = match &origin {
        Some(origin) => repository_at(origin, folder).await,
        None => None,
    };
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
        // Older versions print this on stderr.
        Ok(output) => sign_in(&format!("{}\n{}", output.text(), output.stderr)),
    };
    check.details(version)
}

/// `gh` fails if any account is stale, so its exit code says nothing of the active one.
fn sign_in(status: &str) -> Check {
    let Some(account) = active_account(status) else {
        return Check::new("gh", Health::Fail, "not signed in to github.com")
            .remedy("run `gh auth login`");
    };
    match has_repo_scope(&account) {
        Some(true) => Check::new("gh", Health::Pass, "signed in, with the repo scope"),
        Some(false) => Check::new("gh", Health::Fail, "signed in, without the repo scope")
            .remedy("run `gh auth refresh --scopes repo`"),
        None => Check::new("gh", Health::Warn, "signed in, with a token that lists no scopes")
            .remedy("check that it may write this repository's contents and pull requests"),
    }
}

/// The lines about the active account, if it is signed in. Before 2.40 there is only one.
fn active_account(status: &str) -> Option<String> {
    let mut accounts: Vec<String> = Vec::new();
    for line in status.lines() {
        if line.contains("Logged in to") || line.contains("log in to") {
            accounts.push(String::new());
        }
        if let Some(account) = accounts.last_mut() {
            account.extend([line, "\n"]);
        }
    }
    let active = accounts.iter().find(|account| account.contains("Active account: true"));
    active.or(accounts.first()).filter(|account| account.contains("Logged in to")).cloned()
}

fn has_repo_scope(account: &str) -> Option<bool> {
    let (_, scopes) = account.lines().find_map(|line| line.split_once("Token scopes:"))?;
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

/// `OWNER/NAME`, if `origin` is on GitHub. Its host may be an alias from the user's SSH config.
async fn repository_at(origin: &str, folder: &Path) -> Option<String> {
    let (host, repository) = host_and_repository(origin)?;
    if is_github(host) {
        return Some(repository);
    }
    let is_ssh = origin.split_once("://").is_none_or(|(scheme, _)| scheme.contains("ssh"));
    if !is_ssh || host.is_empty() {
        return None;
    }
    let settings = ask("ssh", &["-G", "--", host], folder).await.ok()?;
    let real = settings.lines().find_map(|line| line.strip_prefix("hostname "))?;
    is_github(real).then_some(repository)
}

fn is_github(host: &str) -> bool {
    ["github.com", "www.github.com", "ssh.github.com"].contains(&host.to_lowercase().as_str())
}

/// From an address in any of git's forms.
fn host_and_repository(origin: &str) -> Option<(&str, String)> {
    let address = origin.split_once("://").map_or(origin, |(_, rest)| rest);
    let (host, path) = address.rsplit('@').next()?.split_once([':', '/'])?;
    let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let name = parts.next()?;
    let owner = parts.next()?;
    Some((host, format!("{owner}/{name}")))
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
            let (host, repository) = host_and_repository(origin).unwrap();
            assert_eq!((is_github(host), repository.as_str()), (found, "own/name"), "{origin}");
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
            assert_eq!(has_repo_scope(&active_account(status).unwrap()), has, "{status}");
        }
    }
}
