// The Motion view, and the motion board.
import assert from "node:assert/strict";
import { crc32 } from "node:zlib";

import { decodeApng } from "fast-png";

import { assertMagnified, assertReads, MARKUP, picture, pixel, results } from "./runs.mjs";

const { motion, boards } = results("motion");
const board = boards.find(({ id }) => id === "motion");
const [A, B] = ["grid + bilinear + taa at 1 spp", "grid + ewa at 1 spp"];
const measuredOf = (filter, temporal) =>
  motion.sequences.find(
    (own) =>
      own.scene === MARKUP && own.measured && own.filter === filter && own.temporal === temporal,
  ).measured;
const [a, b] = [measuredOf("bilinear", "taa"), measuredOf("ewa")];

const file = "motion/index.html";
// With the centre in the picture's corner, the crop starts there in a pane of any size.
const PLAYING = { view: "motion", scene: MARKUP, first: A, second: B, x: 0, y: 0, magnify: 8 };
const PAUSED = { ...PLAYING, frame: 2 };
const CORNER = { left: 0, top: 0, zoom: 8 };

const frameOf = async (visit) => visit.page.$eval(".player", (node) => Number(node.dataset.frame));

async function assertPanes(visit, paths) {
  for (const [index, path] of paths.entries()) {
    const screen = await visit.screenOf(await visit.find(".player canvas", undefined, index));
    assertMagnified(screen, picture(path, "motion"), CORNER);
  }
}

export default function (visiting) {
  visiting("a paused frame is exact, and steps", { file, at: PAUSED }, async (visit) => {
    await assertPanes(visit, [a.images[1], b.images[1]]);
    await visit.click("button", "Next frame");
    await visit.press(".", ".");
    assert.equal((await visit.address()).frame, "1");
    await visit.press(",");
    await assertPanes(visit, [a.images[3], b.images[3]]);
    await visit.click("button", "Flicker map");
    await assertPanes(visit, [a.flicker_map, b.flicker_map]);
  });

  visiting("both clips play every frame, in step", { file, at: PLAYING }, async (visit, page) => {
    const drawn = await page.evaluate(
      () =>
        new Promise((resolve) => {
          const [{ prototype }, numbers] = [CanvasRenderingContext2D, []];
          const { drawImage } = prototype;
          prototype.drawImage = function (image, ...rest) {
            numbers.push(Number(image.src.match(/_(\d{4})_\w+\.png$/)[1]));
            if (numbers.length === 16) resolve([...numbers]);
            drawImage.call(this, image, ...rest);
          };
        }),
    );
    const wanted = (index) => (drawn[0] + (index >> 1)) % motion.frames;
    assert.deepEqual(
      drawn,
      drawn.map((_, index) => wanted(index)),
    );
    await visit.click("button", "Pause");
    const { frame } = await visit.address();
    assert.equal(await frameOf(visit), Number(frame));
    await assertPanes(visit, [a.images[frame - 1], b.images[frame - 1]]);
  });

  visiting(
    "the slider parts A from B",
    { file, at: { ...PAUSED, mode: "slider", magnify: 16 } },
    async (visit) => {
      const screen = await visit.screenOf(".slider canvas");
      const [middle, look] = [screen.shown.width / 2, { ...CORNER, zoom: 16 }];
      assertMagnified(screen, picture(a.images[1], "motion"), look, (x) => x > middle - 16);
      assertMagnified(screen, picture(b.images[1], "motion"), look, (x) => x < middle + 16);
    },
  );

  visiting(
    "a saved loop holds the frames of both",
    { file, at: { ...PAUSED, loop: "bounce", speed: 0.5 }, screen: [390, 800] },
    async (visit) => {
      const { bytes } = await visit.saved(() => visit.click("button", "Save loop"));
      for (let at = 8; at < bytes.length; at += 12 + bytes.readUInt32BE(at)) {
        const end = at + 8 + bytes.readUInt32BE(at);
        assert.equal(bytes.readUInt32BE(end), crc32(bytes.subarray(at + 4, end)));
      }
      const { frames, width, height } = decodeApng(bytes);
      const order = [0, 1, 2, 3, 2, 1];
      assert.equal(frames.length, order.length);
      for (const [index, { data, delayNumber, delayDenominator }] of frames.entries()) {
        assert.equal(delayDenominator / delayNumber, motion.scenes[0].frame_rate / 2);
        const half = (width - 4) / 2;
        for (const [side, { images }] of [a, b].entries()) {
          const shown = { left: side * (half + 4), top: 0, width: half, height };
          const image = picture(images[order[index]], "motion");
          assertMagnified({ data, width, channels: 3, shown }, image, CORNER);
        }
        assert.deepEqual(pixel({ data, width, channels: 3 }, half, 0), [255, 255, 255]);
      }
    },
  );

  visiting("the figures are those of the run", { file, at: PAUSED }, async (visit) => {
    const rows = await visit.rows(".motion-details");
    for (const field of ["flicker", "blur", "ghosting"]) {
      const [, ...texts] = rows.find(([label]) => label.toLowerCase() === field);
      for (const [side, own] of [a, b].entries())
        assertReads(texts[side], own.reading.on_scene[field]);
    }
    assert.equal((await visit.texts(".motion-details .line circle")).length, 2 * motion.frames);
  });

  visiting("a choice holds where no filter is named", { file, at: PAUSED }, async (visit) => {
    await visit.choose("Scene", "thin-edges");
    const names = ["Agrid + taa at 1 spp", "Bgrid at 1 spp"];
    assert.deepEqual(await visit.texts(".player figcaption"), names);
    await visit.choose("B", "crasher at 1 spp");
    assert.match(await visit.text(".player .failure"), /crasher/);
  });

  visiting("the first answer leads to the board and the player", { file }, async (visit) => {
    assert.equal((await visit.texts(".answer h2"))[0], "Which method when things move?");
    await visit.click("a", "See the board: Methods in motion");
    const [headings, [row]] = [
      await visit.texts(".leaderboard thead > tr > *"),
      await visit.rows(".leaderboard"),
    ];
    assertReads(row[headings.indexOf("Flicker")], board.entries[0].flicker);
    await visit.click(".leaderboard a", board.entries[0].name);
    assert.equal((await visit.address()).view, "motion");
    assert.equal((await visit.texts(".player canvas")).length, 2);
  });

  visiting(
    "a single file shows the middle frame, and says where the rest are",
    { file: "motion.html", at: PLAYING },
    async (visit) => {
      assert.match(await visit.text(".notice"), /folder plays all 4/);
      await assertPanes(visit, [a.images[2], b.images[2]]);
    },
  );
}
