//! Keeps an ACP session's mode, model and reasoning level in line with ours.

use super::flavor::{ExtraFolders, ModelChoice, OwnMode};
use super::selectors::{Selector, Selectors};
use super::{Acp, protocol};
use crate::agent::Setup;
use crate::error::{Code, Error, Result};
use crate::event::Event;

impl Acp {
    /// Restates the mode, model and reasoning level. When nothing has changed, it sends nothing.
    pub(super) async fn select_all(&mut self, setup: &Setup) -> Result<()> {
        let mode = self.mode_for(setup)?;
        self.select(|all| &mut all.mode, mode).await?;
        if self.flavor.models == ModelChoice::AtStart {
            return Ok(());
        }
        let name = &setup.provider.name;
        let models = &self.decoder.selectors.model;
        let model = match &setup.model {
            Some(model) if models.current.as_ref() == Some(model) => Some(model.clone()),
            // Given an alias that it does not know, Vibe takes its default model and says nothing.
            Some(model) if self.is_vibe() => return Err(not_offered(name, "model", model, models)),
            Some(model) if self.flavor.models == ModelChoice::AnyName => Some(model.clone()),
            Some(model) => Some(offered(name, "model", model, models)?),
            None => None,
        };
        if self.is_vibe() {
            return Ok(());
        }
        self.select(|all| &mut all.model, model).await?;
        if !self.takes_a_level() {
            return Ok(());
        }
        let levels = &self.decoder.selectors.reasoning;
        let choose = |level| offered(name, "reasoning level", level, levels);
        let level = setup.reasoning.as_deref().map(choose).transpose()?;
        self.select(|all| &mut all.reasoning, level).await
    }

    /// Setting Vibe's would rewrite its config.
    fn takes_a_level(&self) -> bool {
        self.flavor.models == ModelChoice::AtStart
            || (!self.is_vibe() && self.decoder.selectors.reasoning.current.is_some())
    }

    /// `None` is the mode that the agent began in.
    fn mode_for(&self, setup: &Setup) -> Result<Option<String>> {
        let modes = self.decoder.selectors.mode.ids();
        let find = |wanted: &str| modes.iter().find(|id| *id == wanted).cloned();
        match (self.flavor.mode)(setup) {
            OwnMode::Preferred(mode) => Ok(find(mode).or_else(|| find("default"))),
            OwnMode::Required(mode) => find(mode).map(Some).ok_or_else(|| {
                let name = &setup.provider.name;
                let message =
                    format!("{name} does not offer its `{mode}` mode, which Codexa relies on");
                let install = setup.driver().install;
                Error::unavailable(Code::CannotEnforce, message)
                    .hint(format!("enable it in the agent's config, or update with `{install}`"))
            }),
        }
    }

    /// Says what the agent cannot be given, at its first turn and when that changes.
    pub(super) fn warn_of_lost_choices(&mut self, setup: &Setup) {
        let name = &setup.provider.name;
        let is_new_level = !self.has_had_a_turn || setup.reasoning != self.setup.reasoning;
        if setup.reasoning.is_some() && is_new_level && !self.takes_a_level() {
            self.notices.push(Event::warning(format!(
                "{name} keeps the reasoning level of its own config"
            )));
        }
        let roots = &setup.policy.writable_roots;
        let are_new_roots = !self.has_had_a_turn || *roots != self.setup.policy.writable_roots;
        let takes_roots = self.offers("additionalDirectories")
            || self.flavor.extra_folders == ExtraFolders::Reached;
        if !roots.is_empty() && are_new_roots && !takes_roots {
            let roots: Vec<String> = roots.iter().map(|root| root.display().to_string()).collect();
            self.notices.push(Event::warning(format!(
                "{name} cannot be told of {}; the sandbox allows writes there, but the agent may refuse them",
                roots.join(", ")
            )));
        }
    }

    /// A `value` of `None` goes back to the agent's own choice, if it still offers that.
    async fn select(
        &mut self,
        selector: fn(&mut Selectors) -> &mut Selector,
        value: Option<String>,
    ) -> Result<()> {
        let offered = selector(&mut self.decoder.selectors);
        let usual = offered.usual.clone().filter(|usual| offered.ids().contains(usual));
        let Some(wanted) =
            value.or(usual).filter(|wanted| offered.current.as_ref() != Some(wanted))
        else {
            return Ok(());
        };
        let Some(request) = offered.request(&self.session, &wanted) else {
            return Err(not_offered(&self.setup.provider.name, "model", &wanted, offered));
        };
        let reply = protocol::call(&mut self.connection, request).await?;
        let reply = reply.map_err(|refusal| self.refused(refusal, None))?;
        selector(&mut self.decoder.selectors).current = Some(wanted);
        self.decoder.selectors.read(&reply);
        Ok(())
    }
}

/// An agent may accept a value that is not on offer, and change nothing.
fn offered(name: &str, what: &str, value: &str, selector: &Selector) -> Result<String> {
    let id = selector.id_of(value).ok_or_else(|| not_offered(name, what, value, selector))?;
    Ok(id.to_owned())
}

fn not_offered(name: &str, what: &str, value: &str, offered: &Selector) -> Error {
    let hint = match offered.ids().join(", ") {
        none if none.is_empty() => format!("it offers no choice; set the {what} in its own config"),
        ids => format!("it offers: {ids}"),
    };
    Error::usage(Code::NotOffered, format!("{name} has no {what} named {value}")).hint(hint)
}
