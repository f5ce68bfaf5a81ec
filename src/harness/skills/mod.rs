//! Procedures drawn from runs that passed. One is promoted only after a fresh agent has passed the same checks with it.

mod document;
mod draft;
mod origin;
mod replay;
mod store;

use std::path::PathBuf;

pub use self::draft::{improve, propose};
pub use self::replay::replay;
pub use self::store::{Skill, SkillState, list, load};
use super::shelf::{self, Scope, SkillHost};
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::text;

impl Skill {
    /// What stands in the way of promotion.
    pub fn blockers(&self) -> Vec<String> {
        let replay = match &self.record.replay {
            None => Some("it has not been replayed".to_owned()),
            Some(replay) if replay.text_hash != self.text_hash() => {
                Some("its text has changed since its replay".to_owned())
            }
            Some(replay) if replay.outcome != Outcome::Complete => {
                Some(format!("its replay did not pass: {}", replay.summary))
            }
            Some(_) => None,
        };
        let deprecated = self.record.deprecated.as_ref().map(|_| "it is deprecated".to_owned());
        deprecated.into_iter().chain(document::fault(&self.text)).chain(replay).collect()
    }

    fn refuse_if_deprecated(&self) -> Result<()> {
        if self.status() != SkillState::Deprecated {
            return Ok(());
        }
        Err(Error::usage(Code::SkillDeprecated, format!("{} is deprecated", self.id))
            .hint(format!("`codexa skill propose {}` starts afresh", self.record.origin.run)))
    }
}

pub fn promote(config: &Config, id: &str) -> Result<Skill> {
    store::update(config, id, |skill| {
        let blockers = skill.blockers();
        if !blockers.is_empty() {
            let message = format!("{id} cannot be promoted: {}", blockers.join("; "));
            return Err(Error::failed(Code::SkillBlocked, message).hint(format!(
                "promotion needs `codexa skill replay {id}` to pass on the text as it is now"
            )));
        }
        skill.record.promoted = Some(skill.text_hash());
        Ok(())
    })
}

/// Returns the file that the agent will find.
pub fn export(
    config: &Config,
    id: &str,
    target: SkillHost,
    scope: Scope,
    force: bool,
) -> Result<PathBuf> {
    let path = target.skill_file(config, scope, &document::name(id));
    let exportable = |skill: &Skill| {
        skill.refuse_if_deprecated()?;
        if skill.status() == SkillState::Active {
            return Ok(());
        }
        Err(Error::failed(
            Code::SkillBlocked,
            format!("the current text of {id} has not been promoted"),
        )
        .hint(format!("run `codexa skill replay {id}`, then `codexa skill promote {id}`")))
    };
    // The place is saved before the copy is made, so that no copy can escape withdrawal.
    store::update(config, id, |skill| {
        exportable(skill)?;
        if !force {
            shelf::check_free(&path)?;
        }
        skill.record.exports.insert(path.clone());
        Ok(())
    })?;
    store::update(config, id, |skill| {
        exportable(skill).and_then(|()| shelf::put(&path, &skill.text))
    })?;
    Ok(path)
}

/// Also returns the exported copies that it withdrew.
pub fn deprecate(config: &Config, id: &str, reason: &str) -> Result<(Skill, Vec<PathBuf>)> {
    let mut withdrawn = Vec::new();
    let skill = store::update(config, id, |skill| {
        for path in std::mem::take(&mut skill.record.exports) {
            if shelf::withdraw(&path)? {
                withdrawn.push(path);
            }
        }
        skill.record.deprecated = Some(text::abridge(&text::redact(reason), 1000));
        Ok(())
    })?;
    Ok((skill, withdrawn))
}
