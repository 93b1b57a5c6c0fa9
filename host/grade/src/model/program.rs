//! A student's renderer, described as a right one with a few edits.

use std::sync::Arc;

use aalab_render::{Settings, ShapeKind};
use glam::Vec2;

use super::solid::{Face, Flaw, Outline, SHAPES};
use super::{Levels, Placement, PyramidOptions, Sampling, Texturing, Weights};

/// The image is cut into this many regions each way where a mip level errs by place.
pub const REGIONS: usize = 8;

/// One kind of shape, or all of them.
pub type Shapes = Option<ShapeKind>;

/// A departure from the usual solution that has no amount. `judge::quirks` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    RedAndBlueSwapped,
    SrgbEncoded,
    SrgbDecoded,
    Overflows,
    NormalsView,
    AbsoluteNormalsView,
    UnclampedBounces,
    UnclampedSamples,
    LastHit,
    UnclampedDiffuse,
    TwoSidedDiffuse,
    AmbientForEachLight,
    Blinn,
    UnclampedSpecular,
    SpecularBehind,
    SpecularReversed,
    SpecularFromCamera,
    SpecularAlongLook,
    SpecularTimesCosine,
    UncolouredSpecular,
    UncolouredLights,
    OnlyFirstLight,
    OnlyLastLight,
    NoPointLights,
    NoSpotLights,
    DirectionalAsPoint,
    DirectionalReversed,
    PointReversed,
    LightsAtOrigin,
    NoAttenuation,
    UnclampedAttenuation,
    AttenuationReversed,
    AttenuationBySquare,
    UnattenuatedSpecular,
    SpotAsPoint,
    SpotHard,
    SpotHardInner,
    SpotLinear,
    SpotInCosines,
    SpotLinearInCosines,
    SpotInverted,
    SpotPenumbraOutside,
    SpotInnerIsPenumbra,
    ShadowsSwitched,
    ShadowsFromBeyond,
    NoShadowsInMirrors,
    SpecularInShadow,
    /// These two let each pixel choose which lights are blocked.
    LeakingShadows,
    StrayShadows,
    UncolouredReflection,
    ReflectionWithoutKs,
    ReflectionForEachLight,
    BlendReversed,
    BlendIgnored,
    TextureTimesDiffuse,
    DiffuseKept,
    BlendWithoutKd,
    RepeatsExchanged,
    LookupsClamp,
    LookupsSpanOneLess,
    MajorAxis,
    LongestComponent,
    ShorterDerivative,
    FootprintArea,
    AcrossDerivativeOnly,
    FootprintWithoutRepeats,
    FootprintByObjectNormal,
    FootprintInWorldSpace,
    FootprintOfWholePixel,
}

/// A term of the lighting equation, or a group of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Ambient,
    Diffuse,
    Specular,
    Texture,
    /// The diffuse colour that shows through a texture, as a share added to the right one.
    UnderTexture,
    Reflection,
    Refraction,
    /// All the light from lamps.
    Lights,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normals {
    #[default]
    Right,
    /// Left pointing out of the shape when the ray is inside it.
    Outwards,
    Flipped,
    Untransformed,
    ByModelMatrix,
    Unnormalised,
    CapsFlipped,
}

/// One of the eight symmetries of the texture's square: exchange u and v, then mirror each.
pub type Symmetry = [bool; 3];

/// One change to the usual solution. Its `f32` fields are fitted to the image.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Quirk(Quirk),
    /// The picture lies this far to the right of and below its place.
    Shift([f32; 2]),
    /// Along x, along y.
    Flip([bool; 2]),
    /// The picture is this many times too wide; too large.
    Aspect(f32),
    Zoom(f32),
    Gamma(f32),
    Brightness(f32),
    /// A 3x3 post-filter: the weight of a neighbour, and the step in levels that it keeps.
    Blur([f32; 2]),
    Sampling(Sampling),
    Placement(Placement),
    Flaw(ShapeKind, Flaw),
    Size(ShapeKind, f32),
    Margin(f32),
    Normals(Shapes, Normals),
    /// The factor on the y of the cone's normal.
    ConeSlope(f32),
    Weight(Term, Shapes, f32),
    LightWeight(usize, f32),
    Shininess(f32),
    /// The factor on a spot light's angles.
    SpotWidth(f32),
    /// Whether later rays start along the normal, and how far from the surface.
    Offset(bool, f32),
    Depth(u32),
    Uv(Shapes, Option<Face>, Symmetry),
    /// Added to u on a curved face.
    Turn(Shapes, f32),
    /// The power to which repeats are raised: 0 ignores them.
    Repeats(Shapes, f32),
    UvScale(Shapes, [f32; 2]),
    TexelOffset([f32; 2]),
    Weights(Weights),
    Levels(Levels),
    Pyramid(PyramidOptions),
    Coarsest(u32),
    Bias(Shapes, f32),
    /// The factor on the mip level, as from a logarithm to another base.
    LevelScale(f32),
    /// A bias for each kind of shape in each region.
    BiasByPlace(Arc<[f32]>),
}

/// Everything about a renderer that decides its image of one case.
#[derive(Clone)]
pub struct Program {
    quirks: u128,
    pub shift: Vec2,
    /// Negative where the picture is flipped.
    pub magnification: Vec2,
    pub gamma: f32,
    pub brightness: f32,
    pub blur: Option<[f32; 2]>,
    pub sampling: Sampling,
    pub placement: Placement,
    pub outline: Outline,
    pub normals: [Normals; SHAPES],
    pub cone_slope: f32,
    weights: [[f32; 8]; SHAPES],
    pub light_weights: Vec<(usize, f32)>,
    pub shininess: f32,
    pub spot_width: f32,
    pub offset: (bool, f32),
    pub shadows: bool,
    pub reflects: bool,
    pub refracts: bool,
    pub depth: u32,
    pub symmetries: [[Symmetry; 7]; SHAPES],
    pub turns: [f32; SHAPES],
    pub repeat_powers: [f32; SHAPES],
    pub uv_scales: [Vec2; SHAPES],
    pub texturing: Texturing,
    pub biases: [f32; SHAPES],
    pub level_scale: f32,
    pub bias_by_place: Option<Arc<[f32]>>,
}

impl Program {
    /// `sampling` and `texturing` are those of the usual solution.
    pub fn new<'a>(
        settings: &Settings,
        (sampling, texturing): (Sampling, Texturing),
        edits: impl IntoIterator<Item = &'a Edit>,
    ) -> Self {
        let mut program = Self {
            quirks: u128::from(settings.normals_only) << Quirk::NormalsView as u32,
            shift: Vec2::ZERO,
            magnification: Vec2::ONE,
            gamma: 1.0,
            brightness: 1.0,
            blur: None,
            sampling,
            placement: Placement::Right,
            outline: Outline::RIGHT,
            normals: [Normals::Right; SHAPES],
            cone_slope: 1.0,
            weights: [[1.0; 8]; SHAPES],
            light_weights: Vec::new(),
            shininess: 1.0,
            spot_width: 1.0,
            offset: (false, 1e-3),
            shadows: settings.shadows,
            reflects: settings.reflection,
            refracts: settings.refraction,
            depth: settings.depth,
            symmetries: [[[false; 3]; 7]; SHAPES],
            turns: [0.0; SHAPES],
            repeat_powers: [1.0; SHAPES],
            uv_scales: [Vec2::ONE; SHAPES],
            texturing,
            biases: [0.0; SHAPES],
            level_scale: 1.0,
            bias_by_place: None,
        };
        edits.into_iter().for_each(|edit| program.apply(edit));
        program.shadows ^= program.has(Quirk::ShadowsSwitched);
        program.outline.takes_last_hit = program.has(Quirk::LastHit);
        program.texturing.clamps = program.has(Quirk::LookupsClamp);
        program.texturing.spans_one_less = program.has(Quirk::LookupsSpanOneLess);
        program
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks >> quirk as u32 & 1 == 1
    }

    pub fn weight(&self, term: Term, shape: ShapeKind) -> f32 {
        self.weights[shape as usize][term as usize]
    }

    fn apply(&mut self, edit: &Edit) {
        let each = |shapes: Shapes| shapes.map_or(0..SHAPES, |one| one as usize..one as usize + 1);
        match *edit {
            Edit::Quirk(quirk) => self.quirks ^= 1 << quirk as u32,
            Edit::Shift(by) => self.shift = by.into(),
            Edit::Flip(axes) => {
                self.magnification *= Vec2::from(axes.map(|flips| if flips { -1.0 } else { 1.0 }));
            }
            Edit::Aspect(factor) => self.magnification.x *= factor,
            Edit::Zoom(factor) => self.magnification *= factor,
            Edit::Gamma(power) => self.gamma = power,
            Edit::Brightness(factor) => self.brightness = factor,
            Edit::Blur(blur) => self.blur = Some(blur),
            Edit::Sampling(sampling) => self.sampling = sampling,
            Edit::Placement(placement) => self.placement = placement,
            Edit::Flaw(shape, flaw) => self.outline.flaws[shape as usize] = flaw,
            Edit::Size(shape, size) => self.outline.sizes[shape as usize] = size,
            Edit::Margin(margin) => self.outline.margin = margin,
            Edit::Normals(shapes, normals) => self.normals[each(shapes)].fill(normals),
            Edit::ConeSlope(factor) => self.cone_slope = factor,
            Edit::Weight(term, shapes, factor) => {
                each(shapes).for_each(|shape| self.weights[shape][term as usize] *= factor);
            }
            Edit::LightWeight(light, factor) => self.light_weights.push((light, factor)),
            Edit::Shininess(factor) => self.shininess = factor,
            Edit::SpotWidth(factor) => self.spot_width = factor,
            Edit::Offset(along_normal, distance) => self.offset = (along_normal, distance),
            Edit::Depth(depth) => (self.reflects, self.depth) = (true, depth),
            Edit::Uv(shapes, face, symmetry) => {
                let faces = face.map_or(0..7, |face| usize::from(face)..usize::from(face) + 1);
                each(shapes).for_each(|shape| self.symmetries[shape][faces.clone()].fill(symmetry));
            }
            Edit::Turn(shapes, turn) => self.turns[each(shapes)].fill(turn),
            Edit::Repeats(shapes, power) => self.repeat_powers[each(shapes)].fill(power),
            Edit::UvScale(shapes, scale) => self.uv_scales[each(shapes)].fill(scale.into()),
            Edit::TexelOffset(offset) => self.texturing.offset = offset,
            Edit::Weights(weights) => self.texturing.weights = weights,
            Edit::Levels(levels) => self.texturing.levels = levels,
            Edit::Pyramid(options) => self.texturing.pyramid = options,
            Edit::Coarsest(level) => self.texturing.coarsest = level,
            Edit::Bias(shapes, bias) => each(shapes).for_each(|shape| self.biases[shape] += bias),
            Edit::LevelScale(factor) => self.level_scale = factor,
            Edit::BiasByPlace(ref biases) => self.bias_by_place = Some(biases.clone()),
        }
    }
}

/// The index in [`Edit::BiasByPlace`] of a shape at a pixel of an image of `size`.
pub fn place(shape: ShapeKind, [x, y]: [u32; 2], (width, height): (u32, u32)) -> usize {
    let region = |at: u32, size: u32| (at as usize * REGIONS / size as usize).min(REGIONS - 1);
    (shape as usize * REGIONS + region(y, height)) * REGIONS + region(x, width)
}
