//! A world with its groups where their keyframes put them, and the way from one pose to another.

use aalab_scene::Scene;
use glam::{DAffine3, DVec3};

use super::{Emitters, Form, ObjectSet, RenderError, Transform, World, instancing, lamps};

/// How the points of one shape move. All is measured from the world's origin.
#[derive(Clone, Copy)]
pub(crate) struct Travel {
    /// How far they go while the shutter is open.
    pub shutter: DVec3,
    /// From where they are at mid-shutter to where they were then in the previous frame. `None` if
    /// the shape was not there.
    pub to_previous: Option<DAffine3>,
}

impl World {
    /// This world of `scene` at a time of its sequence. The two share their meshes.
    pub fn posed(&self, scene: &Scene, seconds: f64) -> Result<Self, RenderError> {
        let from_scene = DAffine3::from_translation(-self.origin);
        let meshes = self.geometry.meshes.clone();
        let geometry = instancing::build(scene, from_scene, meshes, Some(seconds))?;
        let lamps = lamps::place(scene, from_scene, Some(seconds));
        Ok(Self {
            emitters: Emitters::new(&geometry, &scene.materials)?,
            moves: super::moves(&geometry, &lamps),
            lamps,
            geometry,
            materials: self.materials.clone(),
            textures: self.textures.clone(),
            // The fog's bounds are among these. If they followed the shapes, the fog would flicker.
            ..*self
        })
    }

    /// A hit's object and part, less what has no bearing on its travel: a mesh moves as one.
    pub(crate) fn moving_part(&self, object: u32, part: u32) -> [u32; 2] {
        let form = self.geometry.top.objects[object as usize].form;
        [object, if matches!(form, Form::Instance(_)) { part } else { 0 }]
    }

    /// The travel of a [`Self::moving_part`]. `previous` is another pose of the same scene.
    pub(crate) fn travel(&self, previous: &Self, [object, part]: [u32; 2]) -> Travel {
        let (now, then) = (&self.geometry, &previous.geometry);
        let outer = &now.top.objects[object as usize];
        let (mut own, mut earlier) = ((&outer.transform, None), None);
        let counterpart = now.top.counterpart(object, &then.top);
        if let Form::Instance(set) = outer.form {
            let sets = [now, then].map(|geometry| &geometry.prototypes[set as usize]);
            own.1 = Some(&sets[0].objects[part as usize].transform);
            if let Some((outer, inner)) = counterpart.zip(sets[0].counterpart(part, sets[1])) {
                earlier = Some((outer, Some(inner)));
            }
        } else {
            earlier = counterpart.map(|outer| (outer, None));
        }
        let (placement, shutter) = at_mid_shutter(own);
        let to_previous = earlier.map(|earlier| match at_mid_shutter(earlier).0 {
            // What stands still must not creep by rounding.
            same if same == placement => DAffine3::IDENTITY,
            other => other * placement.inverse(),
        });
        Travel { shutter, to_previous }
    }
}

/// The placement of an object, or of a solid within it, and its motion over the shutter.
fn at_mid_shutter((outer, inner): (&Transform, Option<&Transform>)) -> (DAffine3, DVec3) {
    let (mut placement, mut motion) = (outer.placement(), outer.motion.as_dvec3());
    if let Some(inner) = inner {
        motion += placement.transform_vector3(inner.motion.as_dvec3());
        placement *= inner.placement();
    }
    (DAffine3::from_translation(motion / 2.0) * placement, motion)
}

impl ObjectSet {
    /// The transform of the same object in another pose of this set, unless it is left out there.
    fn counterpart<'a>(&self, index: u32, other: &'a Self) -> Option<&'a Transform> {
        let skip = |ordinal: u32, &gap: &u32| ordinal + u32::from(gap <= ordinal);
        let ordinal = self.left_out.iter().fold(index, skip);
        let gaps = other.left_out.binary_search(&ordinal).err()?;
        Some(&other.objects.get(ordinal as usize - gaps)?.transform)
    }
}

#[test]
fn poses_share_their_hierarchies_when_meshes_part() {
    let folder = tempfile::tempdir().unwrap();
    for (name, z) in [("a.obj", 0), ("b.obj", 1)] {
        let triangle = format!("v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf 1 2 3\n");
        std::fs::write(folder.path().join(name), triangle).unwrap();
    }
    let text = r#"{"globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 5], "look": [0, 0, -1], "up": [0, 1, 0], "heightAngle": 30},
        "groups": [{"primitives": [{"type": "mesh", "meshFile": "a.obj"}]},
            {"primitives": [{"type": "mesh", "meshFile": "b.obj"}],
             "keyframes": [{"time": 0, "translate": [0, 0, 0]}, {"time": 1, "translate": [1, 0, 0]}]}]}"#;
    let scene = Scene::parse(text, &folder.path().join("a.json"), &Default::default()).unwrap();
    let still = World::new(&scene).unwrap();
    let groups = |world: &World| {
        let placed = world.geometry.groups.placed.iter();
        Vec::from_iter(placed.map(|placed| std::sync::Arc::as_ptr(&placed.group)))
    };
    assert_eq!(groups(&still), groups(&still.posed(&scene, 0.5).unwrap()));
}
