//! A scene inside a worker, where it stays from job to job, and what the main process knows of it.

use std::path::PathBuf;
use std::rc::Rc;

use aalab_render::{Settings, World};
use aalab_scene::{LoadOptions, Scene, SceneError};
use aalab_store::Digest;
use aalab_worker::Job;
use serde::{Deserialize, Serialize};

use crate::failure::{JobError, JobResult};

/// Where a scene comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SceneSource {
    pub path: PathBuf,
    pub textures: bool,
    pub ignore_unknown: bool,
    /// See [`LoadOptions::course_meshes`].
    pub course_meshes: bool,
    /// The content that results will be cached under. A file that no longer has it is refused.
    pub expected_hash: Option<Digest>,
}

impl SceneSource {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            textures: true,
            ignore_unknown: false,
            course_meshes: false,
            expected_hash: None,
        }
    }

    pub fn load(&self) -> Result<Scene, SceneError> {
        let Self { textures, ignore_unknown, course_meshes, .. } = *self;
        Scene::load(&self.path, &LoadOptions { textures, ignore_unknown, course_meshes })
    }
}

/// What planning needs to know of a scene.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SceneFacts {
    pub hash: Digest,
    pub sequence_hash: Digest,
    /// Frames per second.
    pub frame_rate: f64,
    pub description: String,
    pub is_textured: bool,
    pub has_alpha_maps: bool,
    pub has_normal_maps: bool,
    pub lamps: usize,
    pub texels: u64,
    pub triangles: u64,
    pub files: Vec<PathBuf>,
    pub notices: Vec<String>,
    settings: Settings,
}

impl SceneFacts {
    pub fn of(scene: &Scene) -> Self {
        let sizes = scene.textures.iter().map(|texture| texture.size());
        let texels = sizes.map(|(width, height)| u64::from(width) * u64::from(height));
        let triangles = scene.meshes.iter().map(|mesh| mesh.triangles.len() as u64);
        Self {
            hash: Digest(scene.content_hash),
            sequence_hash: Digest(scene.sequence_hash()),
            frame_rate: scene.animation.frame_rate,
            description: scene.description.clone(),
            is_textured: !scene.textures.is_empty(),
            has_alpha_maps: scene.has_alpha_maps(),
            has_normal_maps: scene.has_normal_maps(),
            lamps: aalab_render::lamp_count(scene),
            texels: texels.sum(),
            triangles: triangles.sum(),
            files: scene.files.clone(),
            notices: scene.notices.iter().map(ToString::to_string).collect(),
            settings: Settings::for_scene(scene, 1, 1),
        }
    }

    /// The settings of the scene when it comes with no config.
    pub fn settings(&self, (width, height): (u32, u32)) -> Settings {
        Settings { width, height, ..self.settings }
    }

    /// The figure from which [`aalab_worker::Pool::limits`] are taken.
    pub fn pixels(&self, settings: &Settings) -> u64 {
        self.texels + self.triangles + u64::from(settings.width) * u64::from(settings.height)
    }
}

/// A scene that is ready to be traced.
pub struct LoadedScene {
    pub scene: Scene,
    pub world: World,
}

impl LoadedScene {
    /// Reads and builds the scene, unless this worker's last job had the same. For jobs only.
    pub fn open(source: &SceneSource) -> JobResult<Rc<Self>> {
        let refuse = |cause: &dyn std::fmt::Display| {
            JobError::Input(format!("{}: {cause}", source.path.display()))
        };
        let build = || {
            let scene = source.load().map_err(|error| JobError::Input(error.to_string()))?;
            if source.expected_hash.is_some_and(|hash| hash.0 != scene.content_hash) {
                return Err(refuse(&"it or one of its assets changed during the run; run again"));
            }
            Ok(Self { world: World::new(&scene).map_err(|error| refuse(&error))?, scene })
        };
        aalab_worker::keep(Digest::of(source), || aalab_worker::untimed(build))
    }
}

/// Opens a scene for the jobs that follow.
#[derive(Serialize, Deserialize)]
pub struct OpenScene(pub SceneSource);

impl Job for OpenScene {
    type Output = JobResult<SceneFacts>;

    fn run(self) -> Self::Output {
        Ok(SceneFacts::of(&LoadedScene::open(&self.0)?.scene))
    }
}
