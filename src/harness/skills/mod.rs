//! Procedures written from runs that passed. A skill is promoted only after a fresh agent passes the same checks with it.

mod describe;
mod document;
mod draft;
mod origin;
mod replay;
mod store;

use std::path::PathBuf;

pub use self::draft::{improve, propose};
pub use self::replay::replay;
use self::store::SkillState;
pub use self::store::{Skill, list, load};
use super::shelf::{self, Scope, SkillHost};
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::text;

impl Skill {
    /// The reasons why the skill cannot be promoted.
    pub fn blockers(&self) -> Vec<String> {
        let mut blockers = Vec::new();
        if self.record.deprecated.is_some() {
            blockers.push("it is deprecated".to_owned());
        }
        if let Some(fault) = document::fault(&self.text) {
            blockers.push(fault);
        }
        match &self.record.replay {
            None => blockers.push("it has not been replayed".to_owned()),
            Some(replay) if replay.text_hash != self.text_hash() => {
                blockers.push("its text has changed since its replay".to_owned());
            }
            Some(replay) if replay.outcome != Outcome::Complete => {
                blockers.push(format!("its replay did not pass: {}", replay.summary));
            }
            Some(_) => {}
        }
        blockers
    }

    fn refuse_if_deprecated(&self) -> Result<()> {
        if self.status() != SkillState::Deprecated {
            return Ok(());
        }
        Err(Error::usage(Code::SkillDeprecated, format!("{} is deprecated", self.id))
            .hint(format!("`codexa skill propose {}` drafts a new one", self.record.origin.run)))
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
    // The path is recorded before the copy is written, so that `deprecate` can always find the copy.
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
