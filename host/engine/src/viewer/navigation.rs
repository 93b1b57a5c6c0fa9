//! Flying and orbiting.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, DVec3};

use super::input::{Drag, Input};
use super::viewpoint::Viewpoint;

/// In starting distances a second, so that it suits a scene in any units.
const SPEED: f64 = 0.25;
const HURRY: f64 = 4.0;
/// In angles of view a second.
const TURN_RATE: f64 = 0.5;
/// What one notch of the wheel leaves of the distance.
const NOTCH: f64 = 0.9;
/// The wheel and the speed stay within this factor of their start, where the tracer is precise.
const RANGE: f64 = 1024.0;
/// The least cosine between the camera's up and the world's, which keeps it from tipping over.
const LEAST_UPRIGHT: f64 = 0.02;

pub struct Navigator {
    pub viewpoint: Viewpoint,
    /// The world's up, about which the camera turns.
    vertical: DVec3,
    /// To the point ahead that it orbits.
    distance: f64,
    starting_distance: f64,
    /// Multiplies all that the keys do.
    pub pace: f64,
}

impl Navigator {
    pub fn new(viewpoint: Viewpoint, distance: f64) -> Self {
        // A camera keeps only its own up. The world's is the axis that it is level against.
        let is_level = |axis: &DVec3| {
            axis.dot(viewpoint.right()).abs() < 1e-4 && axis.dot(viewpoint.up) > LEAST_UPRIGHT
        };
        let vertical = [DVec3::Y, DVec3::Z].into_iter().find(is_level).unwrap_or(viewpoint.up);
        Self { viewpoint, vertical, distance, starting_distance: distance, pace: 1.0 }
    }

    pub fn double_pace(&mut self, times: i32) {
        self.pace = (self.pace * f64::from(times).exp2()).clamp(RANGE.recip(), RANGE);
    }

    /// Follows the keys that were held for `seconds`, and the wheel.
    pub fn fly(&mut self, input: &Input, seconds: f64) {
        let seconds = seconds * self.pace * if input.hurries { HURRY } else { 1.0 };
        let way = DVec3::from(input.travel).normalize_or_zero();
        if way != DVec3::ZERO {
            let Viewpoint { forward, .. } = self.viewpoint;
            let way = self.viewpoint.right() * way.x + self.vertical * way.y + forward * way.z;
            self.viewpoint.position += way * SPEED * self.starting_distance * seconds;
        }
        self.turn(DVec2::from(input.turn) * TURN_RATE * self.viewpoint.height_angle * seconds);
        if input.wheel != 0.0 {
            let (least, most) = (self.starting_distance / RANGE, self.starting_distance * RANGE);
            let distance = (self.distance * NOTCH.powf(input.wheel)).clamp(least, most);
            match &mut self.viewpoint.orthographic_height {
                Some(height) => *height *= distance / self.distance,
                None => {
                    self.viewpoint.position += self.viewpoint.forward * (self.distance - distance);
                }
            }
            self.distance = distance;
        }
    }

    /// Follows the pointer, which has moved right and down by `by` heights of the picture.
    pub fn drag(&mut self, drag: Drag, by: DVec2) {
        if by == DVec2::ZERO {
            return;
        }
        let Viewpoint { position, forward, up, height_angle, .. } = self.viewpoint;
        match drag {
            Drag::Look => self.turn(by * height_angle),
            Drag::Orbit => {
                self.turn(by * PI);
                self.viewpoint.position =
                    position + (forward - self.viewpoint.forward) * self.distance;
            }
            Drag::Pan => {
                let height = 2.0 * self.distance * (height_angle / 2.0).tan();
                let height = self.viewpoint.orthographic_height.unwrap_or(height);
                self.viewpoint.position += (up * by.y - self.viewpoint.right() * by.x) * height;
            }
        }
    }

    /// Right and down, in radians.
    fn turn(&mut self, angles: DVec2) {
        if angles == DVec2::ZERO {
            return;
        }
        let Viewpoint { forward, up, .. } = self.viewpoint;
        let (rise, most) =
            (forward.dot(self.vertical).clamp(-1.0, 1.0).asin(), LEAST_UPRIGHT.acos());
        let pitch = (rise - angles.y).clamp(rise.min(-most), rise.max(most)) - rise;
        let rotation = DQuat::from_axis_angle(self.vertical, -angles.x)
            * DQuat::from_axis_angle(self.viewpoint.right().normalize(), pitch);
        self.viewpoint.forward = (rotation * forward).normalize();
        self.viewpoint.up = (rotation * up).reject_from(self.viewpoint.forward).normalize();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn navigator() -> Navigator {
        Navigator::new(Viewpoint::at(DVec3::new(0.0, 0.0, 8.0)), 8.0)
    }

    #[track_caller]
    fn assert_near(found: DVec3, expected: [f64; 3]) {
        assert!(found.abs_diff_eq(expected.into(), 1e-9), "{found}, not {expected:?}");
    }

    #[test]
    fn travel_goes_by_time_and_not_by_frames() {
        for frames in [1, 50] {
            let mut navigator = navigator();
            let input = Input { travel: [0.0, 0.0, 1.0], ..Input::default() };
            (0..frames).for_each(|_| navigator.fly(&input, 2.0 / f64::from(frames)));
            assert_near(navigator.viewpoint.position, [0.0, 0.0, 4.0]);
        }
    }

    #[test]
    fn an_idle_user_leaves_the_camera_bit_for_bit() {
        let mut navigator = navigator();
        navigator.drag(Drag::Orbit, DVec2::new(0.123, 0.234));
        let before = navigator.viewpoint;
        navigator.fly(&Input::default(), 1.0);
        navigator.drag(Drag::Orbit, DVec2::ZERO);
        assert_eq!(navigator.viewpoint, before);
    }

    #[test]
    fn an_orbit_keeps_facing_its_centre_and_the_wheel_never_passes_it() {
        let mut navigator = navigator();
        navigator.drag(Drag::Orbit, DVec2::new(0.5, 0.0));
        assert_near(navigator.viewpoint.position, [-8.0, 0.0, 0.0]);
        assert_near(navigator.viewpoint.forward, [1.0, 0.0, 0.0]);
        navigator.fly(&Input { wheel: 1e6, ..Input::default() }, 0.0);
        assert_near(navigator.viewpoint.position, [-8.0 / RANGE, 0.0, 0.0]);
    }

    #[test]
    fn a_pan_keeps_the_centre_under_the_pointer() {
        let mut navigator = navigator();
        navigator.drag(Drag::Pan, DVec2::new(0.25, 0.5));
        // The picture is 16 units high there.
        assert_near(navigator.viewpoint.position, [-4.0, 8.0, 8.0]);
    }

    #[test]
    fn the_horizon_stays_level_whichever_axis_is_up() {
        let tilted = |forward: DVec3, vertical: DVec3| Viewpoint {
            forward: forward.normalize(),
            up: vertical.reject_from(forward).normalize(),
            ..Viewpoint::at(DVec3::ZERO)
        };
        for (forward, vertical) in [([1.0, -2.0, 1.0], DVec3::Y), ([1.0, 1.0, -2.0], DVec3::Z)] {
            let mut navigator = Navigator::new(tilted(forward.into(), vertical), 1.0);
            for by in [[0.3, 0.2], [0.4, 50.0], [-2.0, -50.0], [1.0, 0.5]] {
                navigator.drag(Drag::Look, by.into());
                assert!(navigator.viewpoint.right().dot(vertical).abs() < 1e-9);
                assert!(navigator.viewpoint.up.dot(vertical) > 0.0);
            }
        }
    }
}
