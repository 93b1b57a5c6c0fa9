//! What is wrong with an image or a plugin, by name and in words.

use aalab_render::methods::{Fault, FaultKind};
use aalab_results::Verdict;
use serde::{Deserialize, Serialize};

use crate::Technique;

/// The names that `grades.json` gives to faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Missing,
    Unreadable,
    /// The submission did not build.
    Build,
    /// The case was not run, through no fault of the student.
    NotRun,
    Crashed,
    Timeout,
    Memory,
    /// A plugin did not load, reported an error or broke its contract.
    Invalid,
    Size,
    Blank,
    Shift,
    Flip,
    Gamma,
    Brightness,
    ChannelOrder,
    WrongFilter,
    NoMipmapping,
    MipLevel,
    MipChain,
    Downsampling,
    NoAntialiasing,
    WrongSampler,
    SampleCount,
    Aspect,
    FieldOfView,
    Transforms,
    Intersection,
    Normals,
    NormalsView,
    Overflow,
    Ambient,
    Diffuse,
    Specular,
    Lights,
    DirectionalLight,
    PointLight,
    SpotFalloff,
    Attenuation,
    Shadows,
    Reflection,
    Bounces,
    Refraction,
    TextureCoordinates,
    TextureRepeats,
    TextureBlend,
    /// The image is the staff's.
    Copied,
    /// The expected image no longer shows what the renderer makes of its scene.
    StaleReference,
    Unknown,
}

impl Cause {
    pub fn name(self) -> String {
        let name = serde_json::to_value(self).expect("a cause is a plain name");
        name.as_str().unwrap_or_default().to_owned()
    }

    /// Whether it leaves nothing to tell which techniques work.
    pub(crate) fn hides_the_work(self) -> bool {
        use Cause::*;
        matches!(
            self,
            Missing
                | Unreadable
                | Build
                | NotRun
                | Crashed
                | Timeout
                | Memory
                | Invalid
                | Size
                | Blank
                | NormalsView
                | StaleReference
        )
    }
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The likeliest name for it, then others that fit it too.
    pub causes: Vec<Cause>,
    pub message: String,
    /// The techniques at fault. A slip such as a flipped image is the fault of none.
    pub blames: Vec<Technique>,
    /// Whether the technique is not there at all, as opposed to being wrong.
    pub is_absence: bool,
    /// Whether a person should decide. Then `blames` are the techniques in doubt.
    pub is_doubtful: bool,
    /// Other faults that would give the same image. The submission's other cases decide.
    pub rivals: Vec<Finding>,
}

impl Finding {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            causes: vec![cause],
            message: message.into(),
            blames: Vec::new(),
            is_absence: false,
            is_doubtful: cause == Cause::Unknown,
            rivals: Vec::new(),
        }
    }

    pub(crate) fn absence(self, is_absence: bool) -> Self {
        Self { is_absence, ..self }
    }

    pub(crate) fn doubtful(self) -> Self {
        Self { is_doubtful: true, ..self }
    }

    /// The message, which says so if it is only a guess.
    pub(crate) fn words(&self) -> String {
        let is_guess =
            self.is_doubtful && !matches!(self.causes[0], Cause::Unknown | Cause::Copied);
        format!("{}{}", if is_guess { "perhaps " } else { "" }, self.message)
    }

    pub fn also(mut self, cause: Cause) -> Self {
        self.causes.push(cause);
        self
    }

    pub fn blaming(mut self, techniques: impl IntoIterator<Item = Technique>) -> Self {
        self.blames.extend(techniques);
        self
    }

    pub fn wrong_level(message: impl Into<String>) -> Self {
        Self::new(Cause::MipLevel, message).blaming([Technique::MipLevel])
    }

    /// `bias` is how much too coarse the level is.
    pub fn level_bias(bias: f32) -> Self {
        let direction = if bias > 0.0 { "coarse" } else { "fine" };
        Self::wrong_level(format!("mip level about {} too {direction}", bias.abs()))
    }

    pub fn short_chain(coarsest: u32) -> Self {
        let message =
            format!("no mip level beyond {coarsest} is used; the chain should go on to 1x1");
        Self::new(Cause::MipLevel, message)
            .also(Cause::MipChain)
            .blaming([Technique::MipGeneration])
    }

    /// `techniques` are those of the filter that was asked for.
    pub fn no_mipmapping(techniques: Vec<Technique>) -> Self {
        Self::new(Cause::WrongFilter, "no mipmapping: every look-up reads the full-size texture")
            .also(Cause::MipLevel)
            .also(Cause::NoMipmapping)
            .blaming(techniques)
    }
}

/// How like the staff's image an image is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Likeness {
    #[default]
    Own,
    /// Equal in every pixel, of which this many are lit. A right renderer can match a simple image.
    Identical(u32),
    /// A copy, for this reason.
    Copied(String),
}

/// The result of one case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Likeliest first; empty unless it failed.
    pub findings: Vec<Finding>,
    /// A remark that costs nothing.
    pub note: String,
    /// A PNG that shows the fault.
    #[serde(with = "serde_bytes")]
    pub evidence: Option<Vec<u8>>,
    /// The region that shows it best: left, top, width and height.
    pub focus: Option<[u32; 4]>,
    pub likeness: Likeness,
}

impl From<Fault> for Judgement {
    fn from(fault: Fault) -> Self {
        match fault.kind {
            FaultKind::Unsupported => Self::ungraded(fault.to_string()),
            _ => Self::fail(Finding::new(Cause::Invalid, fault.to_string())),
        }
    }
}

impl Judgement {
    pub fn pass(note: impl Into<String>) -> Self {
        Self { verdict: Verdict::Pass, note: note.into(), ..Self::default() }
    }

    pub fn ungraded(note: impl Into<String>) -> Self {
        Self { verdict: Verdict::Ungraded, note: note.into(), ..Self::default() }
    }

    /// For a case that the machine kept from running. Its share of the points waits for review.
    pub fn not_run(reason: impl Into<String>) -> Self {
        let findings = vec![Finding::new(Cause::NotRun, reason)];
        Self { verdict: Verdict::Ungraded, findings, ..Self::default() }
    }

    pub fn fail(finding: Finding) -> Self {
        Self { verdict: Verdict::Fail, findings: vec![finding], ..Self::default() }
    }

    /// Whether a plugin or program broke down, as opposed to giving a wrong picture.
    pub fn is_misbehaviour(&self) -> bool {
        use Cause::{Crashed, Invalid, Memory, Timeout};
        let mut causes = self.findings.iter().map(|finding| finding.causes[0]);
        causes.any(|cause| matches!(cause, Crashed | Invalid | Memory | Timeout))
    }

    /// Records that the image is a copy, so that its points wait for review.
    pub fn add_copy_sign(&mut self, reason: impl Into<String>) {
        self.likeness = Likeness::Copied(reason.into());
    }

    pub fn add_note(&mut self, note: &str) {
        if !self.note.is_empty() && !note.is_empty() {
            self.note += "; ";
        }
        self.note += note;
    }

    /// Each cause once: the first of every finding, then their alternatives.
    pub fn causes(&self) -> Vec<String> {
        let first = self.findings.iter().flat_map(|finding| finding.causes.iter().take(1));
        let others = self.findings.iter().flat_map(|finding| finding.causes.iter().skip(1));
        let mut names = Vec::new();
        for name in first.chain(others).map(|cause| cause.name()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The findings and the note, as one sentence.
    pub fn message(&self) -> String {
        let parts = self.findings.iter().map(Finding::words).chain([self.note.clone()]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
    }
}
