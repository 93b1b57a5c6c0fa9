//! The plugins that the keys step through, by name, so that a choice outlives a rebuild.

use aalab_loader::{PluginKind, Spec};
use aalab_scene::Config;
use anyhow::Result;

use crate::catalogue::Catalogue;
use crate::failure::PluginFailure;
use crate::plugin_set::PluginSet;
use crate::sweep;

/// Stands for no temporal method or no post-process.
pub const NONE: &str = "none";

/// The kinds that the keys change.
pub const KINDS: [PluginKind; 4] =
    [PluginKind::Sampler, PluginKind::Filter, PluginKind::Temporal, PluginKind::Post];

/// A name for each of [`KINDS`].
pub type Choice = [String; 4];

pub struct Lineup {
    pub catalogue: Catalogue,
    /// What the user listed for each of [`KINDS`], with sweeps written out.
    lists: [Vec<String>; 4],
    defaults: Choice,
    pixel_kernel: Option<String>,
    is_textured: bool,
}

fn is_optional(kind: PluginKind) -> bool {
    matches!(kind, PluginKind::Temporal | PluginKind::Post)
}

impl Lineup {
    /// Refuses an unknown name. A plugin that is only broken may yet be mended with the window open.
    pub fn new(
        catalogue: Catalogue,
        typed: [&[String]; 4],
        pixel_kernel: Option<&str>,
        config: Option<&Config>,
        is_textured: bool,
    ) -> Result<Self> {
        let check = |kind, name: &str| match catalogue.resolve(kind, name) {
            Err(error) if !error.is::<PluginFailure>() => Err(error),
            _ => Ok(()),
        };
        let mut lists = [const { Vec::new() }; 4];
        for ((kind, typed), list) in KINDS.into_iter().zip(typed).zip(&mut lists) {
            for name in sweep::expand(typed, kind, &catalogue)? {
                if is_optional(kind) && name.eq_ignore_ascii_case(NONE) {
                    list.push(NONE.into());
                } else {
                    check(kind, &name)?;
                    list.push(name);
                }
            }
        }
        pixel_kernel.map_or(Ok(()), |name| check(PluginKind::Kernel, name))?;
        let post =
            if config.is_some_and(|config| config.post_process) { "edge-blend" } else { NONE };
        let defaults = [
            config.map_or("grid", Config::sampler).into(),
            config.map_or("trilinear".into(), Config::filter),
            NONE.into(),
            post.into(),
        ];
        let pixel_kernel = pixel_kernel.map(str::to_owned);
        Ok(Self { catalogue, lists, defaults, pixel_kernel, is_textured })
    }

    /// The first of each list, and beside it the second if any list has one.
    pub fn first_choices(&self) -> Vec<Choice> {
        let choice = |place: usize| {
            std::array::from_fn(|slot| {
                let list = &self.lists[slot];
                list.get(place).or(list.first()).unwrap_or(&self.defaults[slot]).clone()
            })
        };
        let sides = if self.lists.iter().any(|list| list.len() > 1) { 2 } else { 1 };
        (0..sides).map(choice).collect()
    }

    /// Goes round the user's list. With fewer than two there, it goes round all of the kind.
    pub fn step(&self, choice: &mut Choice, kind: PluginKind, places: isize) {
        let Some(slot) = KINDS.iter().position(|own| *own == kind) else { return };
        let names = match &self.lists[slot][..] {
            listed @ [_, _, ..] => listed.to_vec(),
            listed => {
                let plugins = self.catalogue.plugins().into_iter().map(|(info, _)| info);
                let ids = plugins.filter(|info| info.kind() == kind).map(|info| info.id.clone());
                let first = listed.first().unwrap_or(&self.defaults[slot]);
                all_with(first, is_optional(kind).then(|| NONE.into()).into_iter().chain(ids))
            }
        };
        let place = names.iter().position(|name| *name == choice[slot]).unwrap_or(0) as isize;
        choice[slot] = names[(place + places).rem_euclid(names.len() as isize) as usize].clone();
    }

    /// The chosen plugins as they now are.
    pub fn plugin_set(
        &self,
        [sampler, filter, temporal, post]: &Choice,
        spp: u32,
    ) -> Result<PluginSet> {
        let optional = |kind, name: Option<&String>| {
            let name = name.filter(|name| *name != NONE);
            name.map(|name| self.catalogue.resolve(kind, name)).transpose()
        };
        Ok(PluginSet {
            sampler: self.catalogue.resolve(PluginKind::Sampler, sampler)?,
            filter: optional(PluginKind::Filter, self.is_textured.then_some(filter))?,
            pixel_kernel: optional(PluginKind::Kernel, self.pixel_kernel.as_ref())?,
            temporal: optional(PluginKind::Temporal, Some(temporal))?,
            post: optional(PluginKind::Post, Some(post))?,
            spp,
        })
    }

    /// A line for each kind.
    pub fn describe(&self, choice: &Choice) -> Vec<String> {
        let line = |(kind, name): (PluginKind, &String)| match kind {
            PluginKind::Filter if !self.is_textured => format!("{kind:8} (no textures)"),
            _ => format!("{kind:8} {name}"),
        };
        KINDS.into_iter().zip(choice).map(line).collect()
    }
}

/// `first` keeps its settings, in the place of its id.
fn all_with(first: &str, ids: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<_> = ids.collect();
    match names.iter_mut().find(|id| **id == Spec::id_of(first)) {
        Some(id) => *id = first.into(),
        None => names.push(first.into()),
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lineup(filters: &[&str]) -> Lineup {
        let mut lineup = Lineup::new(Catalogue::default(), [&[]; 4], None, None, true).unwrap();
        lineup.lists[1] = filters.iter().map(|name| name.to_string()).collect();
        lineup
    }

    #[test]
    fn a_list_opens_two_sides_and_is_stepped_through_both_ways() {
        assert_eq!(lineup(&["ewa"]).first_choices(), [["grid", "ewa", NONE, NONE]]);
        let lineup = lineup(&["a", "b", "c"]);
        let mut choices = lineup.first_choices();
        assert_eq!(choices, [["grid", "a", NONE, NONE], ["grid", "b", NONE, NONE]]);
        for (places, expected) in [(-1, "c"), (1, "a"), (1, "b")] {
            lineup.step(&mut choices[0], PluginKind::Filter, places);
            assert_eq!(choices[0], ["grid", expected, NONE, NONE]);
        }
    }

    #[test]
    fn a_single_name_keeps_its_settings_among_all_the_others() {
        let ids = || ["bilinear", "ewa", "nearest"].map(String::from).into_iter();
        assert_eq!(all_with("ewa:radius=1", ids()), ["bilinear", "ewa:radius=1", "nearest"]);
        assert_eq!(all_with("broken", ids()), ["bilinear", "ewa", "nearest", "broken"]);
    }
}
