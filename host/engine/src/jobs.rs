//! The kinds of job that a worker accepts.

use aalab_worker::handler;

/// Makes this process a worker with this many threads, until its parent goes away.
pub fn serve(threads: usize) -> anyhow::Result<()> {
    let handlers = [
        handler::<crate::bless::Audit>(),
        handler::<crate::bless::Bless>(),
        handler::<crate::catalogue::Describe>(),
        handler::<crate::catalogue::DescribeScript>(),
        handler::<crate::check::RunCheck>(),
        handler::<crate::claim::RenderCase>(),
        handler::<crate::claim::RunTrials>(),
        handler::<crate::filter_bench::Measure>(),
        handler::<crate::filter_bench::PrepareReferences>(),
        handler::<crate::loaded_scene::OpenScene>(),
        handler::<crate::matrix::Analyse>(),
        handler::<crate::matrix::CompareShadows>(),
        handler::<crate::matrix::MeasureKernel>(),
        handler::<crate::matrix::MeasureKeptMeans>(),
        handler::<crate::matrix::MeasureMethod>(),
        handler::<crate::matrix::RenderCell>(),
        handler::<crate::plugin_trials::TestProperties>(),
        handler::<crate::points::ListPoints>(),
        handler::<crate::render::Explain>(),
        handler::<crate::render::RenderFile>(),
        handler::<crate::render::RenderFrames>(),
        handler::<crate::render::RenderIdeal>(),
        handler::<crate::resampling::Resample>(),
        handler::<crate::sequence::MeasureSequence>(),
        handler::<crate::sequence::RenderReference>(),
        handler::<crate::truth::ideal::PrepareIdeal>(),
        handler::<crate::truth::pixel_classes::ClassifyPixels>(),
        handler::<crate::truth::PrepareTruth>(),
        handler::<crate::viewer::RenderStep>(),
        handler::<crate::viewer::Survey>(),
    ];
    aalab_worker::serve(threads, &handlers)
}
