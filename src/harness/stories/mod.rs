//! `run --prd`: loads the stories of a `prd.json`, and gives each a supervised run until all of them pass.

mod brief;
mod commits;
mod outline;
mod prd;
mod progress;
mod ralph;
mod story_loop;
mod worker;

use std::path::PathBuf;

pub use self::outline::Outline;
use self::prd::Prd;
use self::progress::Progress;
use self::ralph::LoopSettings;
pub use self::ralph::apply as apply_ralph_config;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::run::Rules;
use crate::harness::run;
use crate::session::{Finished, Frontend, Session};

/// A list of stories that has been read and validated.
pub struct Stories {
    file: PathBuf,
    prd: Prd,
    settings: LoopSettings,
}

impl Stories {
    /// Changes nothing.
    pub fn load(config: &Config, file: PathBuf, settings: LoopSettings) -> Result<Self> {
        let prd = Prd::read(&file)?;
        brief::background(config, &file, &prd)?;
        if settings.options.commit {
            run::refuse_if_unable_to_commit(config)?;
        }
        Ok(Self { file, prd, settings })
    }

    /// An `Err` means that the loop did not start.
    pub async fn run(
        self,
        session: &mut Session,
        rules: &Rules,
        ui: &mut dyn Frontend,
    ) -> Result<Finished> {
        let Self { file, prd, settings } = self;
        if !session.route().setup().policy.may_write() {
            let message =
                "the story loop writes its list and the code, and suggest mode allows no write";
            return Err(Error::usage(Code::ReadOnly, message)
                .hint("add --mode auto-edit or --mode full-auto"));
        }
        let progress = Progress::open(session.config(), &file, &prd.name)?;
        // The loop commits a story only once it is marked.
        let rules = &Rules { commit: false, ..rules.clone() };
        let finished = session.work(ui, async |work, ui| {
            story_loop::run(file, prd, progress, &settings, rules, work, ui).await
        });
        Ok(finished.await)
    }
}
