// What every browser is tested on.
import compare from "./compare.mjs";
import figures from "./figures.mjs";
import motion from "./motion.mjs";
import overview from "./overview.mjs";
import place from "./place.mjs";
import ranking from "./ranking.mjs";
import scene from "./scene.mjs";
import screens from "./screens.mjs";
import sending from "./sending.mjs";
import shadows from "./shadows.mjs";
import sweeps from "./sweeps.mjs";
import views from "./views.mjs";

export const SUITES = [
  overview,
  scene,
  compare,
  motion,
  views,
  sweeps,
  shadows,
  place,
  figures,
  sending,
  ranking,
  screens,
];
