//! Tells a hung plugin from a long render: the job's clock runs only while a call is stuck.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use aalab_render::methods::{
    Fault, FaultKind, Kernel, Lookups, PointSampler, PreparedTexture, Region, RegionSampler,
    RegionState, SampleIds,
};
use anyhow::Result;

const INTERVAL: Duration = Duration::from_millis(110);

/// Counts the calls into plugins.
#[derive(Default)]
pub struct Watchdog {
    begun: AtomicU64,
    ended: AtomicU64,
    ticket: Option<PathBuf>,
}

/// A plugin whose calls are counted.
pub struct Watched<'a, Plugin> {
    watchdog: &'a Watchdog,
    plugin: Plugin,
}

impl Watchdog {
    /// Lets the main process call a render off, by removing a file. That reaches any copy of a
    /// worker on any system, and costs it nothing that it has loaded.
    pub fn while_there_is(ticket: Option<PathBuf>) -> Self {
        Self { ticket, ..Self::default() }
    }

    fn check_ticket(&self) -> Result<(), Fault> {
        if self.ticket.as_ref().is_none_or(|ticket| ticket.exists()) {
            return Ok(());
        }
        let message = "the render was called off".into();
        Err(Fault { plugin: String::new(), kind: FaultKind::Unsupported, message })
    }

    pub fn over<Plugin>(&self, plugin: Plugin) -> Watched<'_, Plugin> {
        Watched { watchdog: self, plugin }
    }

    /// Runs `work`, and reports progress for as long as calls return or none is under way.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let (running, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut seen = 0;
                while finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let ended = self.ended.load(Relaxed);
                    if std::mem::replace(&mut seen, ended) != ended
                        || self.begun.load(Relaxed) == ended
                    {
                        aalab_worker::progress();
                    }
                }
            });
            let _running = running;
            work()
        })
    }

    fn call<T>(&self, call: impl FnOnce() -> T) -> T {
        self.begun.fetch_add(1, Relaxed);
        let result = call();
        self.ended.fetch_add(1, Relaxed);
        result
    }
}

impl PointSampler for Watched<'_, &dyn PointSampler> {
    fn spp(&self) -> u32 {
        self.plugin.spp()
    }

    fn pairs(&self) -> u32 {
        self.plugin.pairs()
    }

    fn shading(&self) -> aalab_render::methods::Shading {
        self.plugin.shading()
    }

    fn sample(&self, pair: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        self.watchdog.check_ticket()?;
        self.watchdog.call(|| self.plugin.sample(pair, ids, x, y))
    }
}

impl RegionSampler for Watched<'_, &dyn RegionSampler> {
    fn spp(&self) -> u32 {
        self.plugin.spp()
    }

    fn begin(&self, region: Region) -> Result<Box<dyn RegionState + '_>, Fault> {
        self.watchdog.check_ticket()?;
        let state = self.watchdog.call(|| self.plugin.begin(region))?;
        Ok(Box::new(WatchedRegion { watchdog: self.watchdog, state: Some(state) }))
    }
}

struct WatchedRegion<'a> {
    watchdog: &'a Watchdog,
    /// Taken on drop, which is a call into the plugin too.
    state: Option<Box<dyn RegionState + 'a>>,
}

impl WatchedRegion<'_> {
    fn call<T>(&mut self, call: impl FnOnce(&mut dyn RegionState) -> T) -> T {
        self.watchdog.call(|| call(self.state.as_deref_mut().expect("the region has not ended")))
    }
}

impl RegionState for WatchedRegion<'_> {
    fn request(&mut self, x: &mut [f32], y: &mut [f32]) -> Result<usize, Fault> {
        self.call(|state| state.request(x, y))
    }

    fn deliver(&mut self, rgb: [&[f32]; 3]) -> Result<(), Fault> {
        self.call(|state| state.deliver(rgb))
    }

    fn weights(
        &mut self,
        sample: &mut [u32],
        pixel: &mut [u32],
        weight: &mut [f32],
    ) -> Result<usize, Fault> {
        self.call(|state| state.weights(sample, pixel, weight))
    }
}

impl Drop for WatchedRegion<'_> {
    fn drop(&mut self) {
        self.watchdog.call(|| self.state = None);
    }
}

impl PreparedTexture for Watched<'_, &dyn PreparedTexture> {
    fn lookup(&self, lookups: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        self.watchdog.call(|| self.plugin.lookup(lookups, rgb))
    }
}

impl Kernel for Watched<'_, &dyn Kernel> {
    fn radius(&self) -> f32 {
        self.plugin.radius()
    }

    fn evaluate(&self, x: &[f32], weight: &mut [f32]) -> Result<(), Fault> {
        self.watchdog.call(|| self.plugin.evaluate(x, weight))
    }
}
