//! What an edit means for the student: a fault in words, or a difference that costs nothing.

use aalab_render::ShapeKind;

use super::Brief;
use super::quirks::{self, Weight};
use crate::case::Filtering;
use crate::matcher::correction::ImageCorrection;
use crate::matcher::hypotheses::{self, box_prefilter, no_interpolation};
use crate::model::program::{Edit, Normals, Quirk, Shapes, Term};
use crate::model::solid::{Face, Flaw, SIDE};
use crate::model::{Levels, Placement, Prefilter, Weights};
use crate::{Cause, Finding, Technique};

/// A mip level within the first of these is right, and one within the second waits for review.
const LEVEL_ERRORS: [f32; 2] = [0.25, 0.42];
/// How far, in pixels, a picture may be out of place: where antialiasing is graded, and elsewhere.
const DRIFTS: [f32; 2] = [0.2, 0.75];

/// A fault, or a note that may be empty.
pub type Meaning = Result<&'static str, Finding>;

impl Brief {
    pub fn meaning(&self, edit: &Edit) -> Meaning {
        let meaning = match *edit {
            Edit::Quirk(quirk) => self.of_quirk(quirk),
            Edit::Shift(_) | Edit::Flip(_) | Edit::Aspect(_) | Edit::Zoom(_) => self.of_view(edit),
            Edit::Gamma(power) => slip(ImageCorrection::Gamma(power)),
            Edit::Brightness(factor) => slip(ImageCorrection::Scaled(factor)),
            Edit::Blur(_) => Ok("a post-filter is on"),
            Edit::Margin(_) | Edit::Offset(..) | Edit::TexelOffset(_) => Ok(""),
            Edit::Sampling(sampling) if sampling == self.case.sampling => Ok(""),
            Edit::Sampling(_) if !self.policy.grades_antialiasing => Ok("supersampling is on"),
            Edit::Sampling(sampling) => Err(hypotheses::wrong_sampling(&self.case, sampling)),
            Edit::Weights(_) | Edit::Levels(_) | Edit::Pyramid(_) | Edit::Coarsest(_) => {
                self.of_filter(edit)
            }
            Edit::Bias(..) | Edit::LevelScale(_) | Edit::BiasByPlace(_) => self.of_level(edit),
            Edit::Uv(..) | Edit::Turn(..) | Edit::Repeats(..) | Edit::UvScale(..) => {
                Err(of_mapping(edit).blaming([Technique::TextureMapping]))
            }
            Edit::Depth(depth) => self.of_depth(depth),
            Edit::Weight(term, shapes, factor) => Err(of_weight(term, shapes, factor)),
            Edit::LightWeight(light, factor) => {
                let (cause, kind) = match self.lights[light] {
                    Technique::DirectionalLights => (Cause::DirectionalLight, "directional"),
                    Technique::PointLights => (Cause::PointLight, "point"),
                    _ => (Cause::SpotFalloff, "spot"),
                };
                let message = format!("a {kind} light is {}", strength(factor));
                Err(Finding::new(cause, message).blaming([self.lights[light]]))
            }
            Edit::Shininess(factor) => {
                let look = if factor < 1.0 { "wide" } else { "narrow" };
                let message = format!(
                    "the specular lobe is too {look}: its exponent is {factor:.2} times the shininess"
                );
                Err(Finding::new(Cause::Specular, message).blaming([Technique::Specular]))
            }
            Edit::SpotWidth(factor) => {
                let message = format!(
                    "the spot light's cone and falloff are {factor:.2} times as wide as they should be"
                );
                Err(Finding::new(Cause::SpotFalloff, message).blaming([Technique::SpotLights]))
            }
            Edit::Placement(_)
            | Edit::Flaw(..)
            | Edit::Size(..)
            | Edit::Normals(..)
            | Edit::ConeSlope(_) => Err(of_geometry(edit)),
        };
        match meaning {
            Err(finding) if self.departures.contains(&finding.message) => {
                Ok("matches the reference, which departs from its config")
            }
            meaning => meaning,
        }
    }

    fn of_quirk(&self, quirk: Quirk) -> Meaning {
        let settings = &self.case.settings;
        let (technique, weight, message) = match quirk {
            Quirk::ShadowsSwitched if !settings.shadows => (
                Some(Technique::Shadows),
                Weight::Wrong(Cause::Shadows),
                "shadows are drawn, although the config switches them off",
            ),
            Quirk::NormalsView if settings.normals_only => (
                None,
                Weight::Wrong(Cause::Normals),
                "it is lit, where the config asks for normals",
            ),
            quirk => quirks::describe(quirk),
        };
        match weight {
            Weight::Harmless => Ok(message),
            Weight::Wrong(cause) => Err(Finding::new(cause, message).blaming(technique)),
            Weight::Absent(cause) => {
                Err(Finding::new(cause, message).blaming(technique).absence(true))
            }
        }
    }

    /// The most pixels by which an edit moves any part of the picture.
    pub fn displacement(&self, edit: &Edit) -> Option<f32> {
        match *edit {
            Edit::Shift([x, y]) => Some(x.abs().max(y.abs())),
            Edit::Aspect(factor) | Edit::Zoom(factor) => {
                Some((factor - 1.0).abs() * self.case.settings.width as f32 / 2.0)
            }
            Edit::Flip(_) => Some(f32::MAX),
            _ => None,
        }
    }

    /// How much too wide the picture is if the width angle is the height angle times the aspect ratio.
    pub fn aspect_of_multiplied_angle(&self) -> f32 {
        let (width, height) = self.case.size();
        let (aspect, half) = (width as f32 / height as f32, self.height_angle / 2.0);
        aspect * half.tan() / (aspect * half).tan()
    }

    pub fn is_multiplied_angle(&self, aspect: f32) -> bool {
        (aspect - self.aspect_of_multiplied_angle()).abs() < 0.2 * (aspect - 1.0).abs()
    }

    fn of_view(&self, edit: &Edit) -> Meaning {
        let is_strict = self.policy.grades_antialiasing && matches!(edit, Edit::Shift(_));
        let allowed =
            DRIFTS[usize::from(!is_strict)] + 0.1 * f32::from(self.case.sampling.is_random());
        let finding = match *edit {
            _ if self.displacement(edit) <= Some(allowed) => return Ok(""),
            Edit::Shift(by) => self.of_shift(by),
            Edit::Flip(axes) => {
                slip(ImageCorrection::Flipped(axes)).expect_err("a flip is a fault")
            }
            Edit::Aspect(factor) => {
                let look = if factor < 1.0 { "narrow" } else { "wide" };
                let percent = 100.0 * (factor - 1.0).abs();
                let mut message =
                    format!("the aspect ratio is wrong: shapes are {percent:.1}% too {look}");
                if self.is_multiplied_angle(factor) {
                    message += ", as when the width angle is taken for the height angle times the aspect ratio";
                }
                Finding::new(Cause::Aspect, message)
            }
            Edit::Zoom(factor) => {
                let degrees = 2.0 * ((self.height_angle / 2.0).tan() / factor).atan().to_degrees();
                let right = self.height_angle.to_degrees();
                let message = format!("the field of view is {degrees:.1} degrees, not {right:.1}");
                Finding::new(Cause::FieldOfView, message)
            }
            _ => unreachable!("only the view's edits come here"),
        };
        Err(if finding.blames.is_empty() { finding.blaming([Technique::Camera]) } else { finding })
    }

    fn of_shift(&self, by: [f32; 2]) -> Finding {
        let whole = by.map(f32::round);
        let is_off_by = |step: f32| {
            let slack = if self.case.sampling.is_random() {
                0.22
            } else if step == 0.0 {
                0.12
            } else {
                0.4 * step
            };
            (0..2).all(|axis| ((by[axis] - whole[axis]).abs() - step).abs() < slack)
        };
        let message = match by {
            _ if is_off_by(0.0) => {
                let shifted = ImageCorrection::Shifted(whole.map(|steps| steps as i32));
                return slip(shifted).expect_err("a shift is a fault");
            }
            _ if by.iter().all(|by| (by.abs() - 0.5).abs() < 0.12) => {
                "half a pixel off, as when rays aim at a pixel's corner and not its centre"
                    .to_owned()
            }
            [right, down] => {
                format!("the picture lies {right:+.2} pixels to the right and {down:+.2} down")
            }
        };
        let shift = Finding::new(Cause::Shift, message);
        let half_cell = 0.5 / self.case.sampling.side() as f32;
        if self.case.sampler() != Some(Technique::Grid) || !is_off_by(half_cell) {
            return shift;
        }
        let message = "the samples lie at the corners of the grid's cells, not at their centres";
        Finding::new(Cause::WrongSampler, message).also(Cause::Shift).blaming([Technique::Grid])
    }

    fn of_depth(&self, depth: u32) -> Meaning {
        let settings = &self.case.settings;
        let finding = match if settings.reflection { settings.depth } else { 0 } {
            0 => Finding::new(
                Cause::Reflection,
                "reflections are drawn, although the config switches them off",
            ),
            _ if depth == 0 => {
                Finding::new(Cause::Reflection, "there are no reflections").absence(true)
            }
            asked if depth < asked => Finding::new(
                Cause::Bounces,
                format!("too few bounces: reflections stop after {depth}, not {asked}"),
            ),
            _ => return Ok(""),
        };
        Err(finding.blaming([Technique::Reflection]))
    }

    fn of_filter(&self, edit: &Edit) -> Meaning {
        let filtering = self.case.filtering;
        let wrong = |message: &str| Finding::new(Cause::WrongFilter, message);
        let in_blend = |message| wrong(message).blaming([Technique::Trilinear]);
        Err(match (edit, filtering) {
            (&Edit::Levels(Levels::Fixed(level @ 1..)), _) => {
                let message =
                    format!("every look-up reads mip level {level}, whatever the footprint");
                match filtering.has_mips() {
                    true => Finding::wrong_level(message),
                    false => {
                        Finding::new(Cause::MipLevel, message + ", although mipmapping is off")
                    }
                }
            }
            _ if !self.policy.grades_antialiasing => return Ok("texture filtering is on"),
            (Edit::Weights(Weights::None), _) => no_interpolation(),
            (Edit::Weights(Weights::Bilinear), _) => {
                wrong("bilinear filtering where the config asks for nearest")
            }
            (Edit::Weights(weights), _) => hypotheses::wrong_weights(*weights),
            (Edit::Levels(Levels::Fixed(_)), Filtering::MipNearest) => return Ok(""),
            (Edit::Levels(Levels::Fixed(_)), _) => Finding::no_mipmapping(filtering.techniques()),
            (Edit::Levels(_), _) if !filtering.has_mips() => {
                wrong("mipmapping where the config has it switched off")
            }
            (Edit::Levels(Levels::BackwardsBlend), Filtering::Trilinear) => {
                in_blend("the weights of the two mip levels are swapped").also(Cause::MipLevel)
            }
            (Edit::Levels(_), Filtering::Trilinear) => {
                in_blend("one mip level is used, where trilinear filtering blends two")
            }
            (Edit::Levels(Levels::Nearer | Levels::Coarser), _) => return Ok(""),
            (Edit::Levels(Levels::Finer), _) => {
                Finding::wrong_level("the mip level is rounded down, so it is about 1 too fine")
            }
            (Edit::Levels(_), _) => {
                wrong("two mip levels are blended, where the config asks for one")
            }
            (Edit::Coarsest(level), _) => Finding::short_chain(*level),
            (Edit::Pyramid(options), _) => match options.prefilter {
                Prefilter::Triangle | Prefilter::RepeatedTriangle => return Ok(""),
                Prefilter::Box if self.policy.accepts_box_prefilter => {
                    return Ok("the mip levels are box-filtered");
                }
                Prefilter::Box => box_prefilter(),
                good if Prefilter::GOOD.contains(&good) => {
                    return Ok("the mip levels come from another kernel than the triangle");
                }
                prefilter => hypotheses::wrong_prefilter(prefilter),
            },
            _ => unreachable!("only a filter's edits come here"),
        })
    }

    fn of_level(&self, edit: &Edit) -> Meaning {
        // The model takes the coarser of two levels. A bias of -0.5 gives the nearer, which is right too.
        let slack = if self.case.filtering == Filtering::Trilinear { 0.0 } else { 0.5 };
        let excess = |bias: f32| bias.max(-bias - slack);
        let (error, finding) = match *edit {
            Edit::Bias(shapes, bias) => {
                let mut finding = Finding::level_bias(match excess(bias) < LEVEL_ERRORS[1] {
                    true => (10.0 * bias).round() / 10.0,
                    false => (2.0 * bias).round() / 2.0,
                });
                finding
                    .message
                    .extend(shapes.map(|shape| format!(", only on the {}", name(shape))));
                (excess(bias), finding)
            }
            Edit::LevelScale(factor) => {
                let message = format!(
                    "the mip level is {factor:.2} times what it should be, as from a logarithm to another base"
                );
                (excess(5.0 * (factor - 1.0)), Finding::wrong_level(message))
            }
            Edit::BiasByPlace(ref biases) => {
                let mut biases: Vec<_> = biases.iter().filter(|bias| **bias != 0.0).collect();
                biases.sort_by(|a, b| a.total_cmp(b));
                let [low, high] = [1, 8]
                    .map(|ninths| biases.get(biases.len() * ninths / 9).map_or(0.0, |bias| **bias));
                let message = format!(
                    "mip level off by {low:+} to {high:+}, depending on the place (+ is too coarse)"
                );
                (excess(low).max(excess(high)), Finding::wrong_level(message))
            }
            _ => unreachable!("only a level's edits come here"),
        };
        match error {
            _ if error <= LEVEL_ERRORS[0] || !self.case.filtering.has_mips() => Ok(""),
            _ if error <= LEVEL_ERRORS[1] => Err(finding.doubtful()),
            _ => Err(finding),
        }
    }
}

fn slip(correction: ImageCorrection) -> Meaning {
    correction.finding().map_or(Ok(""), Err)
}

pub fn name(shape: ShapeKind) -> String {
    format!("{shape:?}").to_lowercase()
}

/// As in " on the cone's base", or nothing for every shape.
fn on(shapes: Shapes, face: Option<Face>) -> String {
    let Some(shape) = shapes else { return String::new() };
    let part = match (shape, face) {
        (_, None) | (ShapeKind::Sphere, _) => String::new(),
        (_, Some(SIDE)) => "'s side".to_owned(),
        (ShapeKind::Cube, Some(face)) => {
            format!("'s {} face", ["-x", "+x", "-y", "+y", "-z", "+z"][usize::from(face)])
        }
        (_, Some(face)) => if face == 2 { "'s base" } else { "'s top" }.to_owned(),
    };
    format!(" on the {}{part}", name(shape))
}

fn strength(factor: f32) -> String {
    match factor {
        ..0.05 => "missing".to_owned(),
        ..1.0 => format!("too dark, at {factor:.2} times what it should be"),
        _ => format!("too bright, at {factor:.2} times what it should be"),
    }
}

fn of_weight(term: Term, shapes: Shapes, factor: f32) -> Finding {
    let (cause, technique, subject) = match (term, shapes) {
        (Term::Ambient, _) => (Cause::Ambient, Technique::Ambient, "the ambient term"),
        (Term::Diffuse, _) => (Cause::Diffuse, Technique::Diffuse, "the diffuse term"),
        (Term::Specular, _) => (Cause::Specular, Technique::Specular, "the specular term"),
        (Term::Reflection, _) => (Cause::Reflection, Technique::Reflection, "the reflection"),
        (Term::Refraction, _) => (Cause::Refraction, Technique::Refraction, "the refraction"),
        (Term::Lights, None) => (Cause::Lights, Technique::Diffuse, "the light from every lamp"),
        (Term::Lights, Some(shape)) => (Cause::Normals, Technique::of_shape(shape), "the lighting"),
        (Term::Texture, _) => (
            Cause::TextureBlend,
            Technique::TextureMapping,
            "the blend with the diffuse colour is wrong: the texture",
        ),
        (Term::UnderTexture, _) => {
            let message = format!(
                "the blend with the texture is wrong: the diffuse colour's share is off by {:+.2}",
                factor - 1.0
            );
            return Finding::new(Cause::TextureBlend, message).blaming([Technique::TextureMapping]);
        }
    };
    let message = format!("{subject}{} is {}", on(shapes, None), strength(factor));
    Finding::new(cause, message).blaming([technique]).absence(factor < 0.05)
}

fn of_mapping(edit: &Edit) -> Finding {
    let repeats = |message| Finding::new(Cause::TextureRepeats, message);
    let coordinates = |shapes, face, how: &str| {
        let message = format!("the texture coordinates{} are {how}", on(shapes, face));
        Finding::new(Cause::TextureCoordinates, message)
    };
    match *edit {
        Edit::Uv(shapes, face, symmetry) => coordinates(
            shapes,
            face,
            match symmetry {
                [false, true, false] => "mirrored along u",
                [false, false, _] => "mirrored along v",
                [false, true, true] => "turned by 180 degrees",
                [true, u, v] if u != v => "turned by 90 degrees",
                [true, ..] => "exchanged, u for v",
            },
        ),
        Edit::Turn(shapes, turn) => {
            coordinates(shapes, Some(SIDE), &format!("{turn:+.2} of a turn off along u"))
        }
        Edit::Repeats(shapes, 0.0) => {
            repeats(format!("the texture's repeats are not applied{}", on(shapes, None)))
        }
        Edit::Repeats(shapes, ..0.0) => {
            repeats(format!("coordinates are divided by the texture's repeats{}", on(shapes, None)))
        }
        Edit::Repeats(shapes, _) => {
            repeats(format!("the texture's repeats are applied twice{}", on(shapes, None)))
        }
        Edit::UvScale(shapes, [u, v]) => repeats(format!(
            "the texture's repeats{} are {u:.2} times what they should be along u, and {v:.2} along v",
            on(shapes, None)
        )),
        _ => unreachable!("only the mapping's edits come here"),
    }
}

fn of_geometry(edit: &Edit) -> Finding {
    let (cause, shapes, message) = match *edit {
        Edit::Placement(placement) => {
            let message = match placement {
                Placement::Right | Placement::ChildFirst => {
                    "a group's transform is multiplied with its parent's in the wrong order"
                }
                Placement::ParentsIgnored => "a group does not inherit its parent's transform",
                Placement::ScaleLast => {
                    "translation, rotation and scale are applied in the wrong order"
                }
                Placement::RotationsReversed => {
                    "rotations turn the wrong way, as from a transposed matrix"
                }
                Placement::RotationsIgnored => "rotations are ignored",
                Placement::ScalesIgnored => "scales are ignored",
                Placement::MatricesIgnored => "transforms are ignored",
            };
            let finding = Finding::new(Cause::Transforms, message).blaming([Technique::Transforms]);
            return finding.absence(placement == Placement::MatricesIgnored);
        }
        Edit::Flaw(shape, flaw) => {
            let how = match flaw {
                Flaw::None | Flaw::Absent => "is not drawn",
                Flaw::NoCaps => "has no caps",
                Flaw::FarSide => "shows its far side, not the nearest intersection",
                Flaw::Endless => "goes on past its ends",
            };
            (Cause::Intersection, Some(shape), format!("the {} {how}", name(shape)))
        }
        Edit::Size(shape, size) => (
            Cause::Intersection,
            Some(shape),
            format!("the {} is {size:.2} times its size", name(shape)),
        ),
        Edit::ConeSlope(factor) => {
            let message =
                format!("the y of the cone's normals is {factor:.2} times what it should be");
            (Cause::Normals, Some(ShapeKind::Cone), message)
        }
        Edit::Normals(shapes, normals) => {
            let how = match normals {
                Normals::Right | Normals::Flipped => "are flipped",
                Normals::Outwards => "are not flipped to face a ray from inside",
                Normals::Untransformed => "are left in object space",
                Normals::ByModelMatrix => {
                    "are transformed by the model matrix, not its inverse transpose"
                }
                Normals::Unnormalised => "are not normalised after they are transformed",
                Normals::CapsFlipped => "are flipped on flat faces",
            };
            (Cause::Normals, shapes, format!("the normals{} {how}", on(shapes, None)))
        }
        _ => unreachable!("only geometry's edits come here"),
    };
    let finding = Finding::new(cause, message).blaming(shapes.map(Technique::of_shape));
    finding.absence(matches!(edit, Edit::Flaw(_, Flaw::Absent)))
}
