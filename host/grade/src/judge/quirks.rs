//! What each quirk means.

use Weight::{Absent, Harmless, Wrong};

use crate::model::program::Quirk::{self, *};
use crate::{Cause, Technique};

#[derive(Clone, Copy)]
pub enum Weight {
    Harmless,
    Wrong(Cause),
    /// The technique is not there at all.
    Absent(Cause),
}

/// The quirks of one technique, which are tried where the case has that technique, and are its fault.
pub type Family = (Option<Technique>, &'static [(Quirk, Weight, &'static str)]);

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    (None, &[
        (RedAndBlueSwapped, Wrong(Cause::ChannelOrder), "red and blue are swapped"),
        (SrgbEncoded, Wrong(Cause::Gamma), "too bright: values are sRGB-encoded, and should have no gamma"),
        (SrgbDecoded, Wrong(Cause::Gamma), "too dark: values are sRGB-decoded, and should have no gamma"),
        (Overflows, Wrong(Cause::Overflow), "colours are not clamped, so values above 255 wrap around"),
        (NormalsView, Absent(Cause::NormalsView), "it shows normals as colours, with no lighting"),
        (AbsoluteNormalsView, Absent(Cause::NormalsView), "it shows normals as colours, with no lighting"),
        (UnclampedBounces, Harmless, ""),
        (UnclampedSamples, Harmless, ""),
        (LastHit, Wrong(Cause::Intersection), "the last shape that a ray meets is drawn, not the nearest"),
    ]),
    (Some(Technique::Ambient), &[
        (AmbientForEachLight, Wrong(Cause::Ambient), "the ambient term is added once for each light"),
    ]),
    (Some(Technique::Diffuse), &[
        (UnclampedDiffuse, Wrong(Cause::Diffuse), "the diffuse term is not clamped at zero, so lights behind a surface darken it"),
        (TwoSidedDiffuse, Wrong(Cause::Diffuse), "the diffuse term takes the absolute cosine, so lights behind a surface light it"),
        (UncolouredLights, Wrong(Cause::Lights), "the lights' colours are ignored"),
        (OnlyFirstLight, Wrong(Cause::Lights), "only the first light shines"),
        (OnlyLastLight, Wrong(Cause::Lights), "only the last light shines"),
    ]),
    (Some(Technique::Specular), &[
        (Blinn, Wrong(Cause::Specular), "the specular lobe is too wide: it uses the half vector (Blinn), not the mirrored light (Phong)"),
        (UnclampedSpecular, Wrong(Cause::Specular), "the specular term is not clamped at zero before the power is taken"),
        (SpecularBehind, Harmless, ""),
        (SpecularReversed, Wrong(Cause::Specular), "the specular term has the light or the view reversed"),
        (SpecularAlongLook, Wrong(Cause::Specular), "the specular term uses the camera's look vector, not the direction to the eye"),
        (SpecularTimesCosine, Wrong(Cause::Specular), "the specular term is multiplied by the diffuse cosine"),
        (UncolouredSpecular, Wrong(Cause::Specular), "the specular term ignores the material's specular colour"),
    ]),
    (Some(Technique::DirectionalLights), &[
        (DirectionalAsPoint, Absent(Cause::DirectionalLight), "a directional light is treated as a point light"),
        (DirectionalReversed, Wrong(Cause::DirectionalLight), "directional lights shine the opposite way"),
    ]),
    (Some(Technique::PointLights), &[
        (NoPointLights, Absent(Cause::PointLight), "point lights are ignored"),
        (PointReversed, Wrong(Cause::PointLight), "the direction to a point light is reversed"),
        (LightsAtOrigin, Wrong(Cause::PointLight), "lights stand at the origin: their groups' transforms are not applied"),
    ]),
    (Some(Technique::Attenuation), &[
        (NoAttenuation, Absent(Cause::Attenuation), "lights are not attenuated with distance"),
        (UnclampedAttenuation, Wrong(Cause::Attenuation), "attenuation is not capped at 1"),
        (AttenuationReversed, Wrong(Cause::Attenuation), "the attenuation's constant and quadratic coefficients are exchanged"),
        (AttenuationBySquare, Wrong(Cause::Attenuation), "attenuation takes the squared distance for the distance"),
        (UnattenuatedSpecular, Wrong(Cause::Attenuation), "the specular term is not attenuated"),
    ]),
    (Some(Technique::SpotLights), &[
        (NoSpotLights, Absent(Cause::SpotFalloff), "spot lights are ignored"),
        (SpotAsPoint, Absent(Cause::SpotFalloff), "a spot light shines every way, with no cone or falloff"),
        (SpotHard, Wrong(Cause::SpotFalloff), "the spot light has a hard edge, with no falloff"),
        (SpotHardInner, Wrong(Cause::SpotFalloff), "the spot light ends at its inner angle, with no falloff"),
        (SpotLinear, Wrong(Cause::SpotFalloff), "the spot light's falloff is linear, not the smooth cubic"),
        (SpotInCosines, Wrong(Cause::SpotFalloff), "the spot light's falloff is worked out in cosines, not in angles"),
        (SpotLinearInCosines, Wrong(Cause::SpotFalloff), "the spot light's falloff is linear in cosines, not a cubic in angles"),
        (SpotInverted, Wrong(Cause::SpotFalloff), "the spot light's falloff runs the wrong way"),
        (SpotPenumbraOutside, Wrong(Cause::SpotFalloff), "the spot light's falloff lies outside its angle, not inside"),
        (SpotInnerIsPenumbra, Wrong(Cause::SpotFalloff), "the spot light's falloff starts at the penumbra, not at the angle less the penumbra"),
    ]),
    (Some(Technique::Shadows), &[
        (ShadowsSwitched, Absent(Cause::Shadows), "shadows are missing: the shadow test lets all light through"),
        (ShadowsFromBeyond, Wrong(Cause::Shadows), "shapes beyond a light cast shadows: the shadow test ignores the light's distance"),
        (NoShadowsInMirrors, Wrong(Cause::Shadows), "shadows are missing in reflections"),
        (SpecularInShadow, Wrong(Cause::Shadows), "highlights show in shadows"),
        (LeakingShadows, Wrong(Cause::Shadows), "some shadows are missing: the shadow test lets light through, as when its distance test is wrong"),
        (StrayShadows, Wrong(Cause::Shadows), "there are shadows where nothing blocks the light, as when a surface shadows itself"),
    ]),
    (Some(Technique::Reflection), &[
        (UncolouredReflection, Wrong(Cause::Reflection), "reflections are not weighted by the material's reflective colour"),
        (ReflectionWithoutKs, Wrong(Cause::Reflection), "reflections are not weighted by the specular coefficient"),
        (ReflectionForEachLight, Wrong(Cause::Reflection), "the reflection is added once for each light"),
        (SpecularFromCamera, Wrong(Cause::Specular), "in reflections, the specular term uses the camera's position, not the ray's origin"),
    ]),
    (Some(Technique::TextureMapping), &[
        (BlendReversed, Wrong(Cause::TextureBlend), "the blend of texture and diffuse colour is reversed"),
        (BlendIgnored, Wrong(Cause::TextureBlend), "the texture replaces the diffuse colour, whatever the blend"),
        (TextureTimesDiffuse, Wrong(Cause::TextureBlend), "the texture is multiplied by the diffuse colour, not blended with it"),
        (DiffuseKept, Wrong(Cause::TextureBlend), "the texture is added to the whole diffuse colour, not blended with it"),
        (BlendWithoutKd, Wrong(Cause::TextureBlend), "the diffuse colour is blended with the texture without the diffuse coefficient"),
        (RepeatsExchanged, Wrong(Cause::TextureRepeats), "the texture's repeats along u and v are exchanged"),
        (LookupsClamp, Harmless, ""),
        (LookupsSpanOneLess, Harmless, ""),
    ]),
    (Some(Technique::MipLevel), &[
        (MajorAxis, Harmless, ""),
        (LongestComponent, Harmless, ""),
        (ShorterDerivative, Wrong(Cause::MipLevel), "the mip level comes from the shorter derivative, not the longer"),
        (FootprintArea, Wrong(Cause::MipLevel), "the mip level comes from the footprint's area, not its longer side"),
        (AcrossDerivativeOnly, Wrong(Cause::MipLevel), "the mip level comes from the derivative across the image alone"),
        (FootprintWithoutRepeats, Wrong(Cause::MipLevel), "the mip level is too fine: the footprint leaves out the texture's repeats"),
        (FootprintByObjectNormal, Wrong(Cause::MipLevel), "the mip level is off: the footprint uses the object-space normal"),
        (FootprintInWorldSpace, Wrong(Cause::MipLevel), "the mip level is off: the footprint is not taken to object space"),
        (FootprintOfWholePixel, Wrong(Cause::MipLevel), "the mip level is too coarse: the footprint does not shrink with the number of samples"),
    ]),
];

/// The quirk's technique, weight and words.
pub fn describe(quirk: Quirk) -> (Option<Technique>, Weight, &'static str) {
    let mut rows =
        FAMILIES.iter().flat_map(|(owner, rows)| rows.iter().map(move |row| (owner, row)));
    let (technique, (_, weight, message)) =
        rows.find(|(_, row)| row.0 == quirk).expect("every quirk has a row");
    (*technique, *weight, message)
}
