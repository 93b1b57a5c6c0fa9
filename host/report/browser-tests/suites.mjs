// What every browser is tested on.
import compare from "./compare.mjs";
import figures from "./figures.mjs";
import overview from "./overview.mjs";
import place from "./place.mjs";
import ranking from "./ranking.mjs";
import scene from "./scene.mjs";
import screens from "./screens.mjs";
import sending from "./sending.mjs";
import views from "./views.mjs";

export const SUITES = [overview, scene, compare, views, place, figures, sending, ranking, screens];
