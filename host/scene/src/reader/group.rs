//! Groups, their transforms, and templates.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::extent::Extent;
use super::{ANY, Reader, keys, unit};
use crate::error::excerpt;
use crate::json::Node;
use crate::{Child, Group, SceneError};

#[derive(Default)]
pub(super) struct Templates {
    pub groups: Vec<Group>,
    declared: HashMap<String, (usize, Extent)>,
    /// The template that is being read.
    open: Option<String>,
    /// Every template's name, later ones included.
    names: HashSet<String>,
}

impl Reader {
    pub(super) fn template_groups(&mut self, list: &Node) -> Result<(), SceneError> {
        let name_of = |node: &Node| {
            let _is_object = node.entries()?;
            node.require("name")?.text().map(str::to_owned)
        };
        self.templates.names =
            list.items()?.map(|node| name_of(&node)).collect::<Result<_, _>>()?;
        for node in list.items()? {
            let name = name_of(&node)?;
            self.templates.open = Some(name.clone());
            let (group, extent) = self.group(&node)?;
            let index = self.templates.groups.len();
            self.templates.groups.push(group);
            if self.templates.declared.insert(name.clone(), (index, extent)).is_some() {
                let text = format!("this replaces the earlier template \"{}\"", excerpt(&name));
                self.notice(&node, text);
            }
        }
        self.templates.open = None;
        Ok(())
    }

    pub(super) fn root_group(&mut self, node: &Node) -> Result<(Group, Extent), SceneError> {
        let mut root = Group::default();
        let mut extent = Extent::default();
        if let Some(list) = node.get("groups") {
            self.children(&list, &mut root, &mut extent)?;
            extent.check().map_err(|cause| list.error(cause))?;
        }
        if extent.primitives == 0 {
            self.notice(node, "the scene has no primitives".to_owned());
        } else if self.left_out_light && extent.lights + extent.emitters == 0 {
            self.notice(node, "no light is left, so the shapes may be black".to_owned());
        }
        Ok((root, extent))
    }

    fn group(&mut self, node: &Node) -> Result<(Group, Extent), SceneError> {
        self.check_keys(node, keys::GROUP)?;
        let (mut group, mut extent) = self.group_without_children(node)?;
        if let Some(list) = node.get("groups") {
            self.children(&list, &mut group, &mut extent)?;
        }
        let extent = extent.placed_by(&group);
        extent.check().map_err(|cause| node.error(cause))?;
        Ok((group, extent))
    }

    /// Kept out of line so that the recursion through groups has small stack frames.
    #[inline(never)]
    fn group_without_children(&mut self, node: &Node) -> Result<(Group, Extent), SceneError> {
        let mut group = Group {
            transform: transform(node)?,
            motion: node.optional("motion", Node::vector)?.unwrap_or_default(),
            animation: self.group_animation(node)?,
            ..Group::default()
        };
        if let Some(list) = node.get("lights") {
            for light in list.items()? {
                group.lights.extend(self.light(&light)?);
            }
        }
        let mut extent = Extent { lights: group.lights.len() as u64, ..Extent::default() };
        if let Some(list) = node.get("primitives") {
            group.primitives.reserve_exact(list.items()?.len());
            for primitive in list.items()? {
                self.primitive(&primitive, &mut group, &mut extent)?;
            }
        }
        Ok((group, extent))
    }

    fn children(
        &mut self,
        list: &Node,
        parent: &mut Group,
        extent: &mut Extent,
    ) -> Result<(), SceneError> {
        for node in list.items()? {
            let (child, child_extent) = match self.template_named_by(&node)? {
                Some((index, extent)) => (Child::Template(index), extent),
                None => self.group(&node).map(|(group, extent)| (Child::Group(group), extent))?,
            };
            // Empty templates could double at each level without ever meeting a limit.
            if !child_extent.is_empty() {
                parent.children.push(child);
                extent.include(&child_extent);
            }
        }
        Ok(())
    }

    fn template_named_by(&mut self, node: &Node) -> Result<Option<(usize, Extent)>, SceneError> {
        let Some(value) = node.get("name") else { return Ok(None) };
        let name = value.text()?;
        if self.templates.open.as_deref() == Some(name) {
            return Err(value.error(format!("the template \"{}\" contains itself", excerpt(name))));
        }
        let template = self.templates.declared.get(name).copied();
        let other_key = node.entries()?.find(|&(key, _)| key != "name");
        match (template, other_key) {
            (Some(_), Some((key, value))) => {
                let text = format!(
                    "\"{}\" is ignored, because this group is replaced by the template \"{}\"",
                    excerpt(key),
                    excerpt(name)
                );
                self.notice(&value, text);
            }
            (None, None) if self.templates.names.contains(name) => {
                let text = format!(
                    "the template \"{}\" is declared later, so this is empty",
                    excerpt(name)
                );
                self.notice(&value, text);
            }
            (None, None) if !self.templates.names.is_empty() => {
                let text = format!("no template is named \"{}\", so this is empty", excerpt(name));
                self.notice(&value, text);
            }
            _ => {}
        }
        Ok(template)
    }
}

/// Translate, rotate, scale and matrix, in that order whatever the order of the keys.
fn transform(node: &Node) -> Result<DAffine3, SceneError> {
    let transform = DAffine3::from_scale_rotation_translation(
        node.optional("scale", Node::vector)?.unwrap_or(DVec3::ONE),
        node.optional("rotate", rotation)?.unwrap_or_default(),
        node.optional("translate", Node::vector)?.unwrap_or_default(),
    );
    Ok(node.optional("matrix", matrix)?.map_or(transform, |matrix| transform * matrix))
}

fn rotation(node: &Node) -> Result<DQuat, SceneError> {
    let [x, y, z, degrees] = node.numbers(ANY)?;
    // Editors write "no rotation" as a turn about the zero axis.
    let Some(axis) = unit(DVec3::new(x, y, z)) else { return Ok(DQuat::IDENTITY) };
    // libm gives the same bits on every system, and stored references are found by the scene's hash.
    let (sine, cosine) = libm::sincos(degrees.to_radians() / 2.0);
    Ok(DQuat::from_vec4((axis * sine).extend(cosine)))
}

pub(super) fn matrix(node: &Node) -> Result<DAffine3, SceneError> {
    if node.items().map_or(true, |rows| rows.len() != 4) {
        return Err(node.expected("4 rows of 4 numbers"));
    }
    let mut rows = [[0.0; 4]; 4];
    for (index, row) in node.items()?.enumerate() {
        rows[index] = row.numbers(ANY)?;
        if index == 3 && !DVec4::from(rows[3]).abs_diff_eq(DVec4::W, 1e-5) {
            return Err(
                row.error("the last row must be 0, 0, 0, 1; translation goes in the last column")
            );
        }
    }
    Ok(DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose()))
}
