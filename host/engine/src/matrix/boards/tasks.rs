//! The renders that boards need beyond the cells.

use aalab_results::{BoardId, Method, Reading};

use super::coverage::Coverage;
use super::method::{Purpose, lowered};
use crate::matrix::plan::{Plan, PlannedPlugin, Render};
use crate::truth::pixel_classes::Pixels;

/// One job, and where its readings go.
pub struct Task<'a> {
    pub scene: usize,
    /// There is one reading for each.
    pub boards: Vec<(BoardId, Pixels)>,
    pub is_split: bool,
    pub method: Method,
    /// The count of the run that it belongs to, if it belongs to one.
    pub run_spp: Option<u32>,
    pub work: Work<'a>,
}

pub enum Work<'a> {
    Render { plugins: Plugins<'a>, spp: u32, purpose: Purpose },
    Kernel(&'a PlannedPlugin),
    KeptMeans(Plugins<'a>),
}

#[derive(Clone, Copy)]
pub struct Plugins<'a> {
    pub sampler: &'a PlannedPlugin,
    pub filter: Option<&'a PlannedPlugin>,
    pub post: Option<&'a PlannedPlugin>,
    pub has_pixel_kernel: bool,
}

impl Task<'_> {
    /// Whether it measures a filter or a kernel alone, whose error a shadow map's would only dilute.
    pub fn needs_shadow_rays(&self) -> bool {
        self.run_spp.is_none()
    }

    /// Orders tasks so that neighbours share their set-up.
    pub fn place(&self) -> impl Ord + use<> {
        (self.scene, self.filter().map(Option::<&String>::cloned))
    }

    /// The name of its filter, unless it renders with no plugins.
    fn filter(&self) -> Option<Option<&String>> {
        match &self.work {
            Work::Render { plugins, .. } | Work::KeptMeans(plugins) => {
                Some(plugins.filter.map(|filter| &filter.name))
            }
            Work::Kernel(_) => None,
        }
    }
}

/// Each task goes with one of the run's renders, so that the shards share them as they share those.
pub struct Planner<'a> {
    pub plan: &'a Plan,
    pub render: Render,
    pub coverage: &'a Coverage,
}

impl<'a> Planner<'a> {
    pub fn tasks(&self) -> impl Iterator<Item = Task<'a>> + use<'a> {
        let Render { sampler, filter, .. } = self.render;
        let sampler = self.sampler().filter(|_| self.plan.stands_for_sampler(sampler, filter));
        [self.filter(), self.kept_means(), sampler, self.yardstick()]
            .into_iter()
            .flatten()
            .chain(self.kernels())
    }

    /// The sampler's task, if its first render is this one. It may belong to another render.
    pub fn sampler_from_cell(&self) -> Option<Task<'a>> {
        let own = self.render.filter.map(|filter| &self.plan.filters[filter].name);
        self.sampler().filter(|task| task.filter().flatten() == own)
    }

    /// The render's pair again at a lower count, if its `reading` spent too many rays.
    pub fn lowered_pair(&self, method: Method, reading: &Reading) -> Option<Task<'a>> {
        let spp = self.render.spp;
        (!reading.is_within(spp) && spp > 1)
            .then(|| self.pair(method, lowered(spp, reading.spent, spp), Purpose::Lowered(spp)))
    }

    pub fn pair(&self, method: Method, spp: u32, purpose: Purpose) -> Task<'a> {
        let filter = self.render.filter.map(|filter| &self.plan.filters[filter]);
        let work = Work::Render { plugins: Plugins { filter, ..self.plugins() }, spp, purpose };
        self.task(vec![(BoardId::Pairs, Pixels::OfPairs)], method, work)
    }

    fn filter(&self) -> Option<Task<'a>> {
        let Self { plan, render, .. } = self;
        let index =
            render.filter.filter(|_| plan.stands_for_filter(render.sampler, render.filter))?;
        let (filter, sampler) = (&plan.filters[index], plan.partners.centred.as_ref()?);
        let plugins =
            Plugins { sampler, filter: Some(filter), post: None, has_pixel_kernel: false };
        let task = self.task(
            vec![(BoardId::Filters, Pixels::Minified), (BoardId::Magnification, Pixels::Magnified)],
            Method { filter: Some(filter.name.clone()), ..Method::default() },
            Work::Render { plugins, spp: 1, purpose: Purpose::AsAsked },
        );
        (render.post.is_none() && render.spp == plan.spp[0])
            .then_some(Task { run_spp: None, ..task })
    }

    /// Goes with the filter's own task, whether or not the scene counts for a board of filters.
    fn kept_means(&self) -> Option<Task<'a>> {
        let facts = &self.plan.scenes[self.render.scene].facts;
        let task = self.filter().filter(|_| facts.has_alpha_maps || facts.has_normal_maps)?;
        let Work::Render { plugins, .. } = task.work else { return None };
        Some(Task { boards: Vec::new(), work: Work::KeptMeans(plugins), ..task })
    }

    fn sampler(&self) -> Option<Task<'a>> {
        let Self { plan, render, .. } = self;
        // Pairs are ranked on other scenes if there are any, so a denoiser has its place here.
        let mut boards =
            vec![(BoardId::PathSamplers, Pixels::All), (BoardId::LightSamplers, Pixels::All)];
        if render.post.is_none() {
            boards.extend([
                (BoardId::EdgeSamplers, Pixels::All),
                (BoardId::TextureSamplers, Pixels::Unmagnified),
            ]);
        }
        let filter = self.partner_filter(&plan.partners.unfiltered)?;
        let plugins = Plugins { filter, ..self.plugins() };
        let method = Method {
            sampler: Some(plugins.sampler.name.clone()),
            post: plugins.post.map(|post| post.name.clone()),
            ..Method::default()
        };
        let work = Work::Render { plugins, spp: render.spp, purpose: Purpose::EqualRays };
        Some(self.task(boards, method, work))
    }

    fn yardstick(&self) -> Option<Task<'a>> {
        let partners = &self.plan.partners;
        let plugins = Plugins {
            sampler: partners.plain_sampler.as_ref()?,
            filter: self.partner_filter(&partners.plain_filter)?,
            ..self.plugins()
        };
        let work = Work::Render { plugins, spp: self.render.spp, purpose: Purpose::Yardstick };
        self.render
            .is_first()
            .then(|| self.task(vec![(BoardId::Pairs, Pixels::OfPairs)], Method::default(), work))
    }

    fn kernels(&self) -> Vec<Task<'a>> {
        let is_ours = self.render.is_first() && self.render.spp == self.plan.spp[0];
        let task = |kernel: &'a PlannedPlugin| {
            let method = Method { kernel: Some(kernel.name.clone()), ..Method::default() };
            let task =
                self.task(vec![(BoardId::PixelKernels, Pixels::All)], method, Work::Kernel(kernel));
            Task { run_spp: None, ..task }
        };
        self.plan.kernels.iter().filter(|_| is_ours).map(task).collect()
    }

    /// No filter in a scene with no texture, and `None` if the partner is missing where it is needed.
    fn partner_filter(
        &self,
        partner: &'a Option<PlannedPlugin>,
    ) -> Option<Option<&'a PlannedPlugin>> {
        self.render.filter.map_or(Some(None), |_| partner.as_ref().map(Some))
    }

    /// Those of the render, but for its filter.
    fn plugins(&self) -> Plugins<'a> {
        let post = self.render.post.map(|post| &self.plan.posts[post]);
        Plugins {
            sampler: &self.plan.samplers[self.render.sampler],
            filter: None,
            post,
            has_pixel_kernel: true,
        }
    }

    /// A task for those of `boards` that the scene counts for, which may be none.
    fn task(&self, mut boards: Vec<(BoardId, Pixels)>, method: Method, work: Work<'a>) -> Task<'a> {
        let Render { scene, spp, .. } = self.render;
        boards.retain(|(board, _)| self.coverage.counts(*board, scene));
        let is_split = boards.iter().any(|(board, _)| self.coverage.splits(*board, scene));
        Task { scene, boards, is_split, method, run_spp: Some(spp), work }
    }
}
