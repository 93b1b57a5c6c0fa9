// Draws the base colour and the normals of each model that compare.py lists, and posts them to it.

import * as THREE from "three";
import * as MikkTSpace from "three/examples/jsm/libs/mikktspace.module.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { computeMikkTSpaceTangents } from "three/examples/jsm/utils/BufferGeometryUtils.js";

const { width, height, models } = await (await fetch("/job")).json();
const renderer = new THREE.WebGLRenderer();
renderer.setClearColor(0, 0);
const showsNormals = { value: false };

// three.js sorts blended surfaces by object, so they are dithered instead, which needs no order.
// Coincident triangles get one dither, and so count as one layer, as in aalab.
const OUTPUT = `
  uvec3 cell = uvec3(gl_FragCoord.xyz * vec3(1, 1, 4096)) * uvec3(73856093, 19349663, 83492791);
  uint bits = cell.x ^ cell.y ^ cell.z;
  for (int turn = 0; turn < 2; turn++) bits = (bits ^ bits >> 16) * 73244475u;
  float dither = (float(bits >> 8) + 0.5) / 16777216.0;
  if (blends && diffuseColor.a < (showsNormals ? 0.5 : dither)) discard;
  vec3 value = showsNormals ? transformDirectionByInverseViewMatrix(normal, viewMatrix) : diffuseColor.rgb;
  gl_FragColor = vec4(value, 1.0);`;

/** The same surface, which shows its inputs in place of its light. */
function probe(original, geometry) {
  const material = new THREE.MeshStandardMaterial({ flatShading: !geometry.attributes.normal });
  // Of coincident triangles the first is seen, as in aalab. glTF leaves that open.
  material.depthFunc = THREE.LessDepth;
  const kept = ["color", "opacity", "map", "normalMap", "normalScale", "alphaTest", "side", "vertexColors"];
  for (const key of kept) material[key] = original[key] ?? material[key];
  for (const map of [material.map, material.normalMap].filter(Boolean)) {
    map.minFilter = map.magFilter = THREE.LinearFilter;
    map.generateMipmaps = false;
  }
  // By default three.js takes tangents from screen derivatives, with y reversed, and not as glTF says.
  const { normal, tangent, uv } = geometry.attributes;
  if (material.normalMap && normal && uv && !tangent) {
    computeMikkTSpaceTangents(geometry, MikkTSpace);
    material.normalScale = new THREE.Vector2().setScalar(material.normalScale.x);
  }
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { showsNormals, blends: { value: original.transparent } });
    const source = shader.fragmentShader.replace("#include <opaque_fragment>", OUTPUT);
    shader.fragmentShader = `uniform bool showsNormals, blends;\n${source}`;
  };
  return material;
}

/** The file's first camera if it is a perspective one, or else a view of everything. */
function view({ scene, cameras }) {
  const box = new THREE.Box3().setFromObject(scene, true);
  const radius = box.isEmpty() ? 1 : box.getSize(new THREE.Vector3()).length() / 2;
  const focus = box.getCenter(new THREE.Vector3());
  const camera = cameras[0] ?? new THREE.PerspectiveCamera(35);
  if (!cameras[0]) {
    camera.position.set(-0.9, 0.8, 2.5).multiplyScalar(radius).add(focus);
    camera.lookAt(focus);
  }
  const distance = camera.getWorldPosition(new THREE.Vector3()).distanceTo(focus);
  camera.far = distance + 2 * radius;
  camera.near = Math.max(distance - 1.1 * radius, camera.far / 1000);
  if (camera.isOrthographicCamera) {
    [camera.left, camera.right] = [camera.bottom, camera.top].map((y) => (y * width) / height);
  }
  camera.aspect = width / height;
  camera.updateProjectionMatrix();
  const cameraData = { position: [...camera.position], focus: [...focus], up: [0, 1, 0], heightAngle: 35 };
  return { camera, cameraData: cameras[0] ? null : cameraData };
}

/** The values at the centres of the pixels, from a picture that is an odd `scale` times as wide. */
function centres(scene, camera, scale) {
  const target = new THREE.WebGLRenderTarget(scale * width, scale * height, { type: THREE.FloatType });
  const fine = new Float32Array(4 * target.width * target.height);
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  renderer.readRenderTargetPixels(target, 0, 0, target.width, target.height, fine);
  target.dispose();
  const centre = (index) => scale * Math.floor(index) + (scale - 1) / 2;
  return new Float32Array(4 * width * height).map((_, at) => {
    const [x, y] = [centre((at / 4) % width), centre(at / 4 / width)];
    return fine[4 * (y * target.width + x) + (at % 4)];
  });
}

async function draw(url) {
  const model = await new GLTFLoader().loadAsync(url);
  model.scene.updateMatrixWorld(true);
  let hasAlpha = false;
  model.scene.traverse((object) => {
    object.frustumCulled = false;
    if (object.isMesh) {
      hasAlpha ||= object.material.transparent || object.material.alphaTest > 0;
      object.geometry = object.geometry.clone();
      object.material = probe(object.material, object.geometry);
    }
    if (object.isPoints || object.isLine || object.isLight) object.layers.disableAll();
  });
  const { camera, cameraData } = view(model);
  const passes = [false, true].map((normals) => {
    showsNormals.value = normals;
    // The rasteriser snaps vertices to a 16th of a pixel, which is too coarse for small leaves.
    return centres(model.scene, camera, hasAlpha ? 5 : 1);
  });
  return [`${JSON.stringify({ cameraData })}\n`, ...passes];
}

await MikkTSpace.ready;
for (const url of models) {
  const parts = await draw(url).catch((error) => [`${JSON.stringify({ error: `${error}` })}\n`]);
  await fetch("/result", { method: "POST", body: new Blob(parts) });
}
